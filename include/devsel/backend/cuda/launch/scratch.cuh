#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <devsel/runtime/cuda_entry.hpp>
#include <devsel/runtime/gpu.hpp>

namespace devsel::detail::gpu {

/// The stream to queue work on.
inline NativeStream stream_of(const CudaTarget& target) {
  return target.capturing != nullptr ? NativeStream{target.gpu.index(), target.capturing}
                                     : target.stream.native();
}

/// Temporary device memory, for kernels that are queued on one stream while this object exists.
template <class T>
class Scratch {
 public:
  Scratch(std::int64_t count, const CudaTarget& target) {
    const std::size_t bytes = static_cast<std::size_t>(count > 0 ? count : 1) * sizeof(T);
    if (target.capturing == nullptr) {
      block_ = {target.gpu.allocator().allocate(bytes, &target.stream),
                Release{&target.gpu, &target.stream}};
      block_->pending.order(target.stream, Access::write);
      data_ = block_->data;
    }
    if (target.scratch != nullptr) take(*target.scratch, bytes, target.capturing != nullptr);
  }

  T* data() const { return reinterpret_cast<T*>(data_); }

 private:
  struct Release {
    Gpu* gpu;
    Timeline* stream;

    void operator()(Block* block) const {
      block->pending.record_use(*stream, stream->advance(), Access::write);
      gpu->allocator().deallocate(block);
    }
  };

  /// Only the latest piece can be reused.
  struct GiveBack {
    std::size_t start;
    std::size_t end;

    void operator()(GraphScratch* scratch) const {
      if (scratch->used == end) scratch->used = start;
    }
  };

  void take(GraphScratch& scratch, std::size_t bytes, bool is_captured) {
    constexpr std::size_t alignment = 256;
    const std::size_t start = scratch.used;
    const std::size_t end = start + ((bytes + alignment - 1) / alignment * alignment);
    if (is_captured) {
      if (end > scratch.peak)
        throw DeviceError("a captured kernel needs more memory than in its first run");
      data_ = scratch.memory + start;
    }
    scratch.peak = std::max(scratch.peak, end);
    scratch.used = end;
    piece_ = {&scratch, GiveBack{start, end}};
  }

  std::unique_ptr<Block, Release> block_{nullptr, Release{}};
  std::unique_ptr<GraphScratch, GiveBack> piece_{nullptr, GiveBack{}};
  std::byte* data_ = nullptr;
};

/// Returns `attempt()`, which must be safe to repeat. CUDA and its libraries allocate memory of
/// their own, for example for a kernel's code at its first launch. If memory has run out, our cache
/// may be holding it, so this empties the cache and tries once more.
template <class Attempt>
auto retry_after_emptying_cache(const CudaTarget& target, Attempt attempt) {
  try {
    return attempt();
  } catch (const OutOfMemory&) {
    if (target.capturing != nullptr) throw;
    target.gpu.allocator().empty_cache();
  }
  return attempt();
}

}  // namespace devsel::detail::gpu
