#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <utility>

#include <devsel/runtime/memory/host_memory.hpp>

#include "support/device.hpp"

namespace devsel::test::allocator_test {

using detail::CachingAllocator;
using detail::mib;

/// Hands out addresses that are never touched, up to a total.
class FakeMemory final : public detail::MemorySource {
 public:
  explicit FakeMemory(std::size_t total) : free_{total} {}

  std::string name() const override { return "fake"; }
  std::size_t free_bytes() override { return free_; }

  void* acquire(std::size_t bytes) override {
    if (bytes > free_) return nullptr;
    free_ -= bytes;
    return pages_.acquire(bytes);
  }

  void release(void* memory, std::size_t bytes) override {
    free_ += bytes;
    pages_.release(memory, bytes);
  }

 private:
  detail::PageSource pages_;
  std::size_t free_;
};

CachingAllocator allocator_of(std::size_t total, std::size_t limit = CachingAllocator::unlimited) {
  return {std::make_unique<FakeMemory>(total), limit, true};
}

TEST_CASE("blocks never overlap and all come back") {
  CachingAllocator allocator = allocator_of(4096 * mib);
  std::map<std::byte*, std::pair<detail::Block*, std::size_t>> live;
  std::mt19937 random{3};

  for (int step = 0; step < 3000; ++step) {
    if (live.size() > 20 && random() % 2 == 0) {
      const auto victim = std::next(live.begin(), static_cast<long>(random() % live.size()));
      allocator.deallocate(victim->second.first);
      live.erase(victim);
      continue;
    }
    const std::size_t bytes = 1 + (random() % (std::size_t{1} << (random() % 25)));
    detail::Block* block = allocator.allocate(bytes, nullptr);
    const auto [place, is_new] = live.emplace(block->data, std::pair{block, bytes});
    REQUIRE(is_new);
    if (place != live.begin())
      REQUIRE(std::prev(place)->first + std::prev(place)->second.second <= block->data);
    if (std::next(place) != live.end()) REQUIRE(block->data + bytes <= std::next(place)->first);
  }

  for (const auto& [address, held] : live) allocator.deallocate(held.first);
  allocator.empty_cache();
  CHECK(allocator.stats().allocated == 0);
  CHECK(allocator.stats().reserved == 0);
}

TEST_CASE("a freed block is reused unless most of it would be wasted") {
  CachingAllocator allocator = allocator_of(1024 * mib);
  allocator.deallocate(allocator.allocate(100 * mib, nullptr));
  allocator.deallocate(allocator.allocate(90 * mib, nullptr));
  CHECK(allocator.stats().reserved == 100 * mib);
  allocator.deallocate(allocator.allocate(50 * mib, nullptr));
  CHECK(allocator.stats().reserved == 150 * mib);
  allocator.empty_cache();
}

TEST_CASE("the cache is released before memory is said to have run out") {
  CachingAllocator allocator = allocator_of(100 * mib);
  allocator.deallocate(allocator.allocate(40 * mib, nullptr));
  detail::Block* held = allocator.allocate(80 * mib, nullptr);

  CHECK_ERROR(OutOfMemory,
              "out of memory on fake: requested 30.00 MiB, with 80.00 MiB allocated, 80.00 MiB "
              "reserved and 20.00 MiB free",
              allocator.allocate(30 * mib, nullptr));
  allocator.deallocate(held);
  allocator.empty_cache();
}

TEST_CASE("a bounded cache drops what has been idle longest") {
  CachingAllocator allocator = allocator_of(1024 * mib, 64 * mib);
  for (const std::size_t size : {12U, 20U, 40U})
    allocator.deallocate(allocator.allocate(size * mib, nullptr));
  CHECK(allocator.stats().reserved == 60 * mib);
  allocator.empty_cache();
}

TEST_CASE("empty_cache returns all cached host memory") {
  (void)ones({1 << 20}, "cpu");
  cuda::empty_cache();
  CHECK(detail::host_allocator().stats().reserved == 0);
  check_contains(cuda::memory_summary(), "\ncpu ");
}

TEST_CASE("memory statistics follow the tensors", "[cuda]") {
  const std::size_t before = cuda::memory_allocated(device());
  cuda::reset_peak_memory_stats(device());
  {
    const auto x = empty<std::uint8_t>({1000}, device());
    CHECK(cuda::memory_allocated(device()) == before + 1024);
    CHECK(cuda::memory_reserved(device()) >= 1000);
    check_contains(cuda::memory_summary(device()), device().str());
  }
  CHECK(cuda::memory_allocated(device()) == before);
  CHECK(cuda::max_memory_allocated(device()) == before + 1024);

  cuda::empty_cache();
  CHECK(cuda::memory_reserved(device()) == 0);
  CHECK(cuda::max_memory_reserved(device()) >= 1000);
}

}  // namespace devsel::test::allocator_test
