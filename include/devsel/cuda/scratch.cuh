#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <devsel/runtime/kernel_table.hpp>

namespace devsel::detail::gpu {

/// Device memory for the kernels that are queued on one stream while it lives.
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
      block->pending.note(target.stream, target.stream.advance(), Access::write);
      target.gpu.allocator().deallocate(block);
    }
  };

  static std::size_t bytes_for(std::int64_t count) {
    return static_cast<std::size_t>(count > 0 ? count : 1) * sizeof(T);
  }

  std::unique_ptr<Block, Release> block_;
};

/// Returns `attempt()`, which must be safe to repeat. CUDA and its libraries take memory of their
/// own, as for a kernel's code at its first launch. If there is none, our cache may be holding it,
/// so that is emptied for a second try.
template <class Attempt>
auto reclaiming_cache(const CudaTarget& target, Attempt attempt) {
  try {
    return attempt();
  } catch (const OutOfMemory&) {
    target.gpu.allocator().empty_cache();
  }
  return attempt();
}

}  // namespace devsel::detail::gpu
