// Makes each allocation of a piece of work fail in turn, along with all that follow it, so that
// the destructors which then run have no heap either.

#ifndef DEVSEL_TEST_SANITIZED

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

#include <devsel/runtime/memory/host_memory.hpp>

#include "stress/common.hpp"

namespace devsel::test::stress::failing_heap_test {

constinit std::atomic<std::int64_t> allocations_left = INT64_MAX;

/// Whether `work` always gives the right answer or an error, and leaves no tensor's memory behind.
bool survives_every_failure(const std::function<bool()>& work) {
  const auto held = [] {
    cuda::empty_cache();
    return detail::host_allocator().stats().reserved;
  };
  const std::size_t before = held();

  for (std::int64_t allowed = 0;; ++allowed) {
    bool is_right = true;
    allocations_left = allowed;
    try {
      is_right = work();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    }
    const bool none_failed = allocations_left.exchange(INT64_MAX) >= 0;

    if (!is_right || held() != before) return false;
    if (none_failed) return allowed > 0 && work();
  }
}

TEST_CASE("an op and its gradient survive the failure of any allocation", "[memory]") {
  CHECK(holds_in_child([] { return survives_every_failure(cpu_computes); }));
}

TEST_CASE("the cache survives the failure of any allocation", "[memory]") {
  CHECK(holds_in_child([] {
    return survives_every_failure([] {
      Tensor<float> neighbours[4];
      for (Tensor<float>& tensor : neighbours) tensor = empty({1 << 19});
      neighbours[1] = {};
      return neighbours[0].data_ptr() != neighbours[2].data_ptr();
    });
  }));
}

TEST_CASE("a loader survives the failure of any allocation", "[memory]") {
  CHECK(holds_in_child([] {
    return survives_every_failure([] {
      const auto sample = [](std::int64_t i) { return full({1 << 19}, static_cast<float>(i)); };
      const Loader loader{{3, sample}, {.shuffle = true, .num_workers = 2}};
      float total = 0;
      for (const auto& batch : loader) total += batch[0][9].item();
      return total == 3;
    });
  }));
}

TEST_CASE("a deep graph is freed with no heap and little stack", "[memory]") {
  const auto frees_without_allocating = [] {
    auto x = ones({1}).requires_grad_();
    for (int depth = 0; depth < 100'000; ++depth) x = x * x;
    allocations_left = 0;
    x = {};
    return allocations_left == 0;
  };
  CHECK(holds_in_child(frees_without_allocating));
}

}  // namespace devsel::test::stress::failing_heap_test

// Not inlined, or GCC would take `free` for the wrong partner of `new`.

DEVSEL_NOINLINE void* operator new(std::size_t bytes) {
  const bool is_allowed = devsel::test::stress::failing_heap_test::allocations_left-- > 0;
  void* memory = is_allowed ? std::malloc(bytes == 0 ? 1 : bytes) : nullptr;
  if (memory == nullptr) throw std::bad_alloc{};
  return memory;
}

DEVSEL_NOINLINE void operator delete(void* memory) noexcept { std::free(memory); }
DEVSEL_NOINLINE void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

#endif
