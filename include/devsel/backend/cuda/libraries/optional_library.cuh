#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <devsel/backend/cuda/current_device.cuh>
#include <devsel/backend/cuda/launch/scratch.cuh>

namespace devsel::detail::gpu {

/// A library with a pool of handles for each GPU. Whatever it fails at, the caller does another
/// way.
template <class Api>
class OptionalLibrary {
 public:
  DEVSEL_SINGLETON static OptionalLibrary& instance() {
    static auto* const library = new OptionalLibrary;
    return *library;
  }

  const Api& api() const { return api_; }

  /// Returns `work(handle)`, called on the target's GPU with a handle to itself, or false if the
  /// library cannot start there or memory runs out.
  template <class Work>
  bool attempt(const CudaTarget& target, Work work) {
    if (avoids_libraries || !api_.library.failure().empty()) return false;

    const OnDevice on_device{target.gpu.index()};
    std::shared_ptr<void> for_this_call;
    auto& handle = target.scratch != nullptr
                       ? target.scratch->handles[static_cast<int>(Api::provider)]
                       : for_this_call;
    if (handle == nullptr && target.capturing == nullptr) handle = borrow(target.gpu);
    if (handle == nullptr) return false;

    bool is_done = false;
    try {
      is_done = work(handle.get());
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
    if (borrow(gpu) != nullptr) return {.path = api_.library.path()};

    const std::lock_guard lock{mutex_};
    return {.failure = "could not be started from " + api_.library.path() + " (" +
                       pools_[gpu.index()].failure + ")"};
  }

 private:
  struct Pool {
    std::vector<void*> idle;
    std::string failure;
    bool may_grow = true;
  };

  /// Null if the library cannot start. That is final, unless memory was short.
  std::shared_ptr<void> borrow(Gpu& gpu) {
    std::unique_lock lock{mutex_};
    Pool& pool = pools_[gpu.index()];
    void* handle = nullptr;
    if (!pool.idle.empty()) {
      handle = pool.idle.back();
      pool.idle.pop_back();
    } else if (!pool.may_grow) {
      return nullptr;
    } else if (const auto status = api_.create(&handle); status != Api::Status::success) {
      pool.failure = api_.describe(status);
      pool.may_grow = gpu.backend().memory_info(gpu.index()).free < 256 * mib;
      return nullptr;
    }
    lock.unlock();

    return {handle, [this, &pool](void* used) {
              const std::lock_guard returning{mutex_};
              best_effort([&] { pool.idle.push_back(used); });
            }};
  }

  Api api_;
  std::mutex mutex_;
  std::map<int, Pool> pools_;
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
