#include <malloc.h>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <stdexcept>

#include <devsel/core/byte_size.hpp>
#include <devsel/runtime/memory/pinned_memory.hpp>

#include "stress/common.hpp"

namespace devsel::test::stress::loaders_test {

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {});
}

std::size_t heap_bytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

std::size_t pinned_bytes() {
  detail::CachingAllocator* pinned = detail::find_pinned_allocator();
  return pinned == nullptr ? 0 : pinned->stats().allocated;
}

/// Leaves a loader before its pass, at the start, after a batch, or by an exception.
void abandon_loader(int number) {
  const auto sample = [number](std::int64_t i) {
    if (i == 3) throw std::out_of_range("unreadable");
    // A product gives its worker a workspace, which must go with it.
    if (number % 100 == 2 && i == 0) (void)matmul(ones({64, 64}), ones({64, 64}));
    return full({256}, static_cast<float>(i));
  };
  const Loader loader{
      {100, sample},
      {.batch_size = 2, .num_workers = 2, .pin_memory = number % 3 > 0, .device = device()}};
  if (number % 4 == 0) return;

  auto batch = loader.begin();
  if (number % 4 >= 2) REQUIRE((*batch)[1][255].item() == 1);
  if (number % 4 == 3) REQUIRE_THROWS_AS(*++batch, data::SampleError);
}

TEST_CASE("a thousand abandoned loaders leave no thread or descriptor or memory", "[loaders]") {
  const ThreadCount pool{1};
  for (int number = 0; number < 100; ++number) abandon_loader(number);

  const std::size_t threads = process_figure("Threads:");
  const std::ptrdiff_t descriptors = open_descriptors();
  const std::size_t heap = heap_bytes();
  const std::size_t pinned = pinned_bytes();
  const std::size_t in_tensors = cuda::memory_allocated(device());
  const std::size_t reserved = cuda::memory_reserved(device());
  for (int number = 0; number < 1000; ++number) abandon_loader(number);

  // The system counts a thread for a moment after it has been joined.
  CHECK(eventually([&] { return process_figure("Threads:") <= threads; }));
  CHECK(open_descriptors() == descriptors);
  CHECK(pinned_bytes() == pinned);
  CHECK(cuda::memory_allocated(device()) == in_tensors);
  CHECK(cuda::memory_reserved(device()) == reserved);

  // With a GPU the heap is not ours alone: the simulator keeps a record there of every operation.
  if (device().is_cpu()) CHECK(heap_bytes() < heap + (64 * detail::kib));
}

TEST_CASE("a pass in order needs no memory for the samples that it has not reached", "[loaders]") {
  const Loader endless{{INT64_MAX},
                       {.batch_size = 2, .num_workers = 1, .device = device(), .shard = {1, 3}}};
  check_values(*++endless.begin(), {7, 10});
  CHECK(Loader{{INT64_MAX}}.size() == INT64_MAX);
}

TEST_CASE("an order too long to shuffle is a typed error", "[loaders]") {
  CHECK_ERROR(OutOfMemory, "requested 8.00 PiB",
              Loader{{std::int64_t{1} << 50}, {.shuffle = true}}.begin());
  CHECK_ERROR(ShapeError, "DataLoader: shape", Loader{{INT64_MAX}, {.shuffle = true}}.begin());
}

}  // namespace devsel::test::stress::loaders_test
