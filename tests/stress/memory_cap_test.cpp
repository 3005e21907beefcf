// Each test caps the address space of a child, as `ulimit -v` and some schedulers do.

#include <pthread.h>
#include <sys/resource.h>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <future>
#include <string>

#include <devsel/core/byte_size.hpp>

#include "stress/common.hpp"

namespace devsel::test::stress::memory_cap_test {

using detail::kib;
using detail::mib;

Tensor<std::uint8_t> bytes(std::size_t count, Device where = DeviceType::cpu) {
  return empty<std::uint8_t>({count}, where);
}

/// Lets the address space grow by only `room` bytes until the scope ends.
class Cap {
 public:
  explicit Cap(std::size_t room) {
    getrlimit(RLIMIT_AS, &outer_);
    const rlimit lowered{(process_figure("VmSize:") * kib) + room, outer_.rlim_max};
    if (setrlimit(RLIMIT_AS, &lowered) != 0) throw Error("setrlimit failed");
  }

  ~Cap() { setrlimit(RLIMIT_AS, &outer_); }
  Cap(const Cap&) = delete;
  Cap& operator=(const Cap&) = delete;

 private:
  rlimit outer_{};
};

/// Under a cap, takes all that malloc still has, but for scraps that bookkeeping can use.
void drain_heap() {
  void* volatile scraps = std::malloc(24 * kib);
  for (void* volatile taken = scraps; taken != nullptr;) taken = std::malloc(32 * kib);
  std::free(scraps);
}

/// The message of the OutOfMemory that `action` throws; empty if it throws nothing.
std::string shortage(const std::function<void()>& action) {
  try {
    action();
  } catch (const OutOfMemory& error) {
    return error.what();
  }
  return {};
}

TEST_CASE("a tensor beyond the cap is refused with the room that is left", "[memory]") {
  CHECK(holds_in_child([] {
    const ThreadCount pool{1};
    cuda::empty_cache();
    const Cap cap{64 * mib};
    const std::string message = shortage([] { (void)bytes(100 * mib); });
    return contains(message, "requested 100.00 MiB") && contains(message, " MiB free") &&
           cpu_computes();
  }));
}

TEST_CASE("the cache is given back for every kind of host memory", "[memory]") {
  const ThreadCount pool{1};
  const auto row = arange<float>(1 << 16);
  const auto matrix = ones({96, 96});
  const auto image = ones({1, 1, 256, 256});
  const auto window = ones({1, 1, 4, 4});

  const std::pair<const char*, std::function<bool()>> uses[] = {
      {"a large tensor", [] { return bytes(30 * mib).defined(); }},
      {"a small tensor", [] { return bytes(48 * kib).defined(); }},
      {"a sort's keys", [&] { return topk(row, 1).indices.item() == 65535; }},
      {"a product's workspace", [&] { return matmul(matrix, matrix)[95][95].item() == 96; }},
      {"a convolution's patches",
       [&] { return sum(conv2d(image, window, {}, {.stride = 4})).item() == 65536; }}};

  for (const auto& use : uses) {
    INFO(use.first);
    const auto with_all_memory_cached = [&] {
      cuda::empty_cache();
      (void)bytes(200 * mib);
      const Cap cap{0};
      drain_heap();
      return use.second();
    };
    // On a new thread, which has no workspace yet.
    CHECK(holds_in_child(
        [&] { return std::async(std::launch::async, with_all_memory_cached).get(); }));
  }
}

TEST_CASE("a shortage in the pool's threads reaches the caller and the pool goes on", "[memory]") {
  CHECK(holds_in_child([] {
    const ThreadCount pool{2};
    const auto rows = zeros({2, 8 << 20});
    rows[1][77].fill_(1);
    cuda::empty_cache();
    {
      const Cap cap{16 * mib};
      if (!contains(shortage([&] { (void)topk(rows, 1); }), "128.00 MiB")) return false;
    }
    return topk(rows, 1).indices[1].item() == 77;
  }));
}

TEST_CASE("with no room for a thread ops and loaders run on the caller", "[memory]") {
  CHECK(holds_in_child([] {
    // Larger than any that the parent's threads have left behind for reuse.
    pthread_attr_t large_stack;
    pthread_attr_init(&large_stack);
    pthread_attr_setstacksize(&large_stack, 512 * mib);
    pthread_setattr_default_np(&large_stack);

    const ThreadCount pool{4};
    const Cap cap{64 * mib};
    const Loader loader{{10}, {.num_workers = 2}};
    float total = 0;
    for (const auto& batch : loader) total += batch.item();
    return total == 45 && cpu_computes() && process_figure("Threads:") == 1;
  }));
}

TEST_CASE("a shortage in a loader's worker arrives at its batch as OutOfMemory", "[memory]") {
  const auto reports_and_goes_on = [] {
    const auto sample = [](std::int64_t i) {
      if (i == 0) return empty({1 << 28});
      return i == 1 ? ones({1}).expand({1 << 28}) : ones({1});  // Only its batch is large.
    };
    const Loader loader{{3, sample}, {.num_workers = 2}};
    const Cap cap{256 * mib};
    auto batch = loader.begin();
    const std::string in_sample = shortage([&] { (void)*batch; });
    const std::string in_batch = shortage([&] { (void)*++batch; });
    const float next = (*++batch).item();
    return contains(in_sample, "sample 0: out of memory") && contains(in_batch, "1.00 GiB") &&
           next == 1;
  };
  CHECK(holds_in_child(reports_and_goes_on));
}

TEST_CASE("a GPU's cache is given back and a full GPU carries on", "[.][vast][cuda]") {
  cuda::empty_cache();
  const std::size_t fifth = cuda::mem_get_info(device()).free / 5;
  (void)bytes(3 * fifth, device());
  const auto most = bytes(4 * fifth, device());

  CHECK_ERROR(OutOfMemory, "out of memory on " + device().str(), bytes(2 * fifth, device()));
  CHECK(sum(most.slice(0, -100).fill_(2)).item() == 200);
}

}  // namespace devsel::test::stress::memory_cap_test
