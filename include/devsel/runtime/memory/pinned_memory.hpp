#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include <devsel/platform/memory.hpp>
#include <devsel/runtime/memory/caching_allocator.hpp>
#include <devsel/runtime/memory/host_memory.hpp>
#include <devsel/runtime/selection/gpu_registry.hpp>
#include <devsel/runtime/selection/selection.hpp>

namespace devsel::detail {

/// Page-locked host memory, which every GPU can copy to and from asynchronously.
class PinnedSource final : public MemorySource {
 public:
  explicit PinnedSource(Gpu& gpu) : gpu_{gpu} {}

  std::string name() const override { return "the host (pinned)"; }
  std::size_t free_bytes() override { return platform::free_memory_bytes(); }

  void* acquire(std::size_t bytes) override {
    return gpu_.backend().allocate_pinned(gpu_.index(), bytes);
  }

  void release(void* memory, std::size_t /*bytes*/) override {
    gpu_.backend().deallocate_pinned(gpu_.index(), memory);
  }

 private:
  Gpu& gpu_;
};

DEVSEL_SINGLETON inline std::atomic<CachingAllocator*> started_pinned_allocator = nullptr;

/// The pinned allocator if something has been pinned, else null.
inline CachingAllocator* find_pinned_allocator() {
  return forked_after_cuda_init ? nullptr : started_pinned_allocator.load();
}

/// The pinned allocator, or null where there is no GPU.
inline CachingAllocator* pinned_allocator() {
  if (CachingAllocator* allocator = find_pinned_allocator()) return allocator;

  // Pinning needs a context, so prefer a GPU that already has one.
  if (gpus().in_use().empty() && !choose_automatically().status.usable) return nullptr;
  auto made = std::make_unique<CachingAllocator>(
      std::make_unique<PinnedSource>(*gpus().in_use().front()), host_cache_limit);

  CachingAllocator* winner = nullptr;
  return started_pinned_allocator.compare_exchange_strong(winner, made.get()) ? made.release()
                                                                              : winner;
}

}  // namespace devsel::detail
