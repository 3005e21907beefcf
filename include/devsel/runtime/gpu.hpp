#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <devsel/core/device.hpp>
#include <devsel/runtime/backend.hpp>
#include <devsel/runtime/fork.hpp>
#include <devsel/runtime/memory/caching_allocator.hpp>
#include <devsel/runtime/streams/timeline.hpp>

namespace devsel::detail {

/// The streams and the memory of a GPU that has run the test kernel (see Backend::probe). It is
/// never destroyed, so that global tensors stay valid whatever the order of destruction.
class Gpu {
 public:
  Gpu(Backend& backend, int index)
      : backend_{backend},
        index_{index},
        default_stream_{backend, {index, nullptr}},
        allocator_{std::make_unique<Memory>(*this), CachingAllocator::unlimited} {}

  Backend& backend() const { return backend_; }
  int index() const { return index_; }
  Device device() const { return {DeviceType::cuda, index_}; }
  Timeline& default_stream() { return default_stream_; }
  CachingAllocator& allocator() { return allocator_; }

  /// Returns a stream for the caller's exclusive use. Once released it is kept for reuse, along
  /// with the memory cached for it.
  std::shared_ptr<Timeline> lease_stream() {
    return {take_idle_stream(), [this](Timeline* stream) {
              if (forked_after_cuda_init) return;
              const std::lock_guard lock{mutex_};
              idle_streams_.push_back(stream);
            }};
  }

 private:
  class Memory final : public MemorySource {
   public:
    explicit Memory(Gpu& gpu) : gpu_{gpu} {}

    std::string name() const override { return gpu_.device().str(); }
    void* acquire(std::size_t bytes) override { return gpu_.backend_.allocate(gpu_.index_, bytes); }
    std::size_t free_bytes() override { return gpu_.backend_.memory_info(gpu_.index_).free; }

    void release(void* memory, std::size_t /*bytes*/) override {
      gpu_.backend_.deallocate(gpu_.index_, memory);
    }

   private:
    Gpu& gpu_;
  };

  Timeline* take_idle_stream() {
    const std::lock_guard lock{mutex_};
    if (idle_streams_.empty()) {
      idle_streams_.reserve(++streams_);  // So that returning a stream never allocates.
      return new Timeline{backend_, backend_.create_stream(index_)};
    }

    Timeline* stream = idle_streams_.back();
    idle_streams_.pop_back();
    return stream;
  }

  Backend& backend_;
  int index_;
  Timeline default_stream_;
  CachingAllocator allocator_;

  std::mutex mutex_;
  std::size_t streams_ = 0;
  std::vector<Timeline*> idle_streams_;
};

}  // namespace devsel::detail
