#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <devsel/runtime/cuda_entry.hpp>
#include <devsel/runtime/gpu.hpp>

namespace devsel::detail::gpu {

/// Temporary device memory, for kernels that are queued on one stream while this object exists.
template <class T>
class Scratch {
 public:
  Scratch(std::int64_t count, const CudaTarget& target)
      : block_{target.gpu.allocator().allocate(bytes_for(count), &target.stream), Release{target}} {
    block_->pending.order(target.stream, Access::write);
  }

  T* data() const { return reinterpret_cast<T*>(block_->data); }

 private:
  struct Release {
    CudaTarget target;

    void operator()(Block* block) const {
      block->pending.record_use(target.stream, target.stream.advance(), Access::write);
      target.gpu.allocator().deallocate(block);
    }
  };

  static std::size_t bytes_for(std::int64_t count) {
    return static_cast<std::size_t>(count > 0 ? count : 1) * sizeof(T);
  }

  std::unique_ptr<Block, Release> block_;
};

/// Returns `attempt()`, which must be safe to repeat. CUDA and its libraries allocate memory of
/// their own, for example for a kernel's code at its first launch. If memory has run out, our cache
/// may be holding it, so this empties the cache and tries once more.
template <class Attempt>
auto retry_after_emptying_cache(const CudaTarget& target, Attempt attempt) {
  try {
    return attempt();
  } catch (const OutOfMemory&) {
    target.gpu.allocator().empty_cache();
  }
  return attempt();
}

}  // namespace devsel::detail::gpu
