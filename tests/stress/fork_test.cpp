// A child cannot use its parent's GPU, so whatever the device under test, it computes on the CPU.

#include <sys/mman.h>
#include <atomic>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "stress/common.hpp"

namespace devsel::test::stress::fork_test {

TEST_CASE("a child and a grandchild compute after the pool has started", "[fork]") {
  const ThreadCount pool{3};
  const auto inherited = full({1 << 16}, 2, "cpu");
  REQUIRE(cpu_computes());

  const auto computes = [&] { return cpu_computes() && sum(inherited).item() == 1 << 17; };
  CHECK(holds_in_child([&] { return computes() && holds_in_child(computes); }));
  CHECK(computes());
}

TEST_CASE("a child can use its parent's tensors and streams unless they are a GPU's", "[fork]") {
  const auto x = full({}, 3, device());
  std::optional<Stream> stream{device()};
  const auto is_as_promised = [&](const std::function<bool()>& use) {
    try {
      return use() && !x.is_cuda();
    } catch (const DeviceError& error) {
      return x.is_cuda() && contains(error.what(), "forked");
    }
  };

  const Stream other{device()};
  CHECK(holds_in_child([&] {
    const auto wait = [&] {
      stream->wait_stream(other);
      return true;
    };
    const bool holds = is_as_promised([&] { return (x + 1).item() == 4; }) && is_as_promised(wait);
    stream.reset();
    return holds;
  }));
}

TEST_CASE("a child can be forked at any moment of another thread's work", "[fork]") {
  const ThreadCount pool{2};
  REQUIRE(cpu_computes());
  std::atomic<bool> stop = false;
  std::thread other{[&] {
    while (!stop && cpu_computes()) cuda::empty_cache();
  }};

  int children = 0;
  while (children < 50 && holds_in_child(cpu_computes)) ++children;
  stop = true;
  other.join();
  CHECK(children == 50);
}

TEST_CASE("a child does not wait for locks that its parent's threads held", "[fork]") {
  const auto leaf = ones({3}, "cpu").requires_grad_();
  sum(leaf).backward();

  // The thread stops in the callback, while it is adding to the leaf's gradient.
  std::atomic<bool> is_stopped = false;
  std::atomic<bool> may_go_on = false;
  set_placement_callback([&](const Placement& placement) {
    if (placement.op != "add" || is_stopped.exchange(true)) return;
    eventually([&] { return may_go_on.load(); });
  });
  std::thread other{[&] { sum(leaf).backward(); }};

  CHECK(eventually([&] { return is_stopped.load(); }));
  CHECK(holds_in_child(cpu_computes));
  may_go_on = true;
  other.join();
  set_placement_callback({});
}

TEST_CASE("a child can finish or drop a pass whose workers stayed with its parent", "[fork]") {
  const Loader loader{{10}, {.num_workers = 2}};
  std::optional pass{loader.begin()};
  const auto rest_adds_up = [&] {
    float total = 0;
    for (; *pass != loader.end(); ++*pass) total += (**pass).item();
    return total == 45;
  };

  CHECK(holds_in_child(rest_adds_up));
  CHECK(holds_in_child([&] { return (*++pass.emplace(loader.begin())).item() == 1; }));
  CHECK(rest_adds_up());
}

TEST_CASE("each child draws its own random numbers, which follow from the seed", "[fork]") {
  const auto draws_of_two_children_and_parent = [] {
    auto* draws = static_cast<double*>(mmap(nullptr, 3 * sizeof(double), PROT_READ | PROT_WRITE,
                                            MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    const auto draw = [&](int i) { return (draws[i] = rand<double>({}, "cpu").item()) < 1; };

    manual_seed(3);
    CHECK(holds_in_child([&] { return draw(0); }));
    CHECK(holds_in_child([&] { return draw(1); }));
    draw(2);
    const std::vector<double> found(draws, draws + 3);
    munmap(draws, 3 * sizeof(double));
    return found;
  };

  const std::vector<double> draws = draws_of_two_children_and_parent();
  CHECK(std::set<double>(draws.begin(), draws.end()).size() == 3);
  CHECK(draws_of_two_children_and_parent() == draws);
  manual_seed(3);
  CHECK(rand<double>({}, "cpu").item() == draws[2]);
}

}  // namespace devsel::test::stress::fork_test
