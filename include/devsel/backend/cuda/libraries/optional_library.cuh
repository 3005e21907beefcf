#pragma once

#include <map>
#include <mutex>
#include <string>

#include <devsel/backend/cuda/current_device.cuh>
#include <devsel/backend/cuda/launch/scratch.cuh>

namespace devsel::detail::gpu {

/// A library with a handle for each GPU. Whatever it fails at, the caller does another way.
template <class Api>
class OptionalLibrary {
 public:
  DEVSEL_SINGLETON static OptionalLibrary& instance() {
    static auto* const library = new OptionalLibrary;
    return *library;
  }

  const Api& api() const { return api_; }

  /// Returns `work(handle)`, called on the target's GPU by one thread at a time, or false if the
  /// library cannot start there or memory runs out.
  template <class Work>
  bool attempt(const CudaTarget& target, Work work) {
    if (avoids_libraries || !api_.library.failure().empty()) return false;

    const OnDevice on_device{target.gpu.index()};
    Context& context = context_for(target.gpu);
    const std::lock_guard lock{context.mutex};
    if (!start(context, target.gpu)) return false;

    bool is_done = false;
    try {
      is_done = work(context.handle);
    } catch (const OutOfMemory&) {
      is_done = false;
    }
    if (is_done) target.note(Api::provider);
    return is_done;
  }

  /// Which file it came from, or why this GPU does without it.
  LibraryStatus status(Gpu& gpu) {
    if (!api_.library.failure().empty())
      return {.failure = "could not be loaded (" + api_.library.failure() + ")"};

    const OnDevice on_device{gpu.index()};
    Context& context = context_for(gpu);
    const std::lock_guard lock{context.mutex};
    if (start(context, gpu)) return {.path = api_.library.path()};
    return {.failure =
                "could not be started from " + api_.library.path() + " (" + context.failure + ")"};
  }

 private:
  struct Context {
    void* handle = nullptr;
    std::string failure;
    bool may_retry = true;
    std::mutex mutex;
  };

  Context& context_for(const Gpu& gpu) {
    const std::lock_guard lock{mutex_};
    return contexts_[gpu.index()];
  }

  /// A failure is final, unless memory was short.
  bool start(Context& context, Gpu& gpu) {
    if (context.handle != nullptr || !context.may_retry) return context.handle != nullptr;

    void* handle = nullptr;
    const auto status = api_.create(&handle);
    if (status == Api::Status::success) {
      context.handle = handle;
      return true;
    }
    context.failure = api_.describe(status);
    context.may_retry = gpu.backend().memory_info(gpu.index()).free < 256 * mib;
    return false;
  }

  Api api_;
  std::mutex mutex_;
  std::map<int, Context> contexts_;
};

/// What a library has chosen for each case. It is emptied if the cases never repeat.
template <class Key, class Choice>
class ChoiceCache {
 public:
  template <class Choose>
  Choice get(const Key& key, Choose choose) {
    constexpr std::size_t most = 10'000;
    std::unique_lock lock{mutex_};
    if (const auto found = choices_.find(key); found != choices_.end()) return found->second;

    lock.unlock();
    Choice choice = choose();
    lock.lock();
    if (choices_.size() == most) choices_.clear();
    return choices_[key] = choice;
  }

 private:
  std::mutex mutex_;
  std::map<Key, Choice> choices_;
};

}  // namespace devsel::detail::gpu
