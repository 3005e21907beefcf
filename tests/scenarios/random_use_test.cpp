#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <future>
#include <mutex>
#include <random>
#include <vector>

#include "simulator/control.hpp"
#include "support/device.hpp"

namespace devsel::test::random_use_test {

using Values = Tensor<std::int32_t>;
constexpr std::int64_t length = 70;

/// A tensor anywhere, and the values that it must hold.
struct Slot {
  std::mutex mutex;
  Values tensor = zeros<std::int32_t>({length});
  std::vector<std::int32_t> model = std::vector<std::int32_t>(length);
};

struct World {
  std::array<Slot, 8> slots;
  std::array<Device, 3> devices{"cpu", "cuda:0", "cuda:1"};
  std::array<Stream, 5> streams{Stream{"cuda:0"}, Stream{"cuda:0"}, Stream{"cuda:1"},
                                default_stream("cuda:0"), default_stream("cuda:1")};
};

/// One thread's share of the steps. It never waits or orders anything itself.
class Actor {
 public:
  Actor(World& world, unsigned seed) : world_{world}, random_{seed} {}

  /// Returns how many reads by the host were wrong.
  int run(int steps) {
    for (int i = 0; i < steps; ++i) {
      Slot& target = pick(world_.slots);
      Slot& source = pick(world_.slots);
      if (&target == &source) continue;

      const std::scoped_lock lock{target.mutex, source.mutex};
      const StreamGuard guard{pick(world_.streams)};
      step(target, source);
    }
    return wrong_reads_;
  }

 private:
  template <class T, std::size_t N>
  T& pick(std::array<T, N>& items) {
    return items[random_() % N];
  }

  void step(Slot& target, const Slot& source) {
    const auto number = static_cast<std::int32_t>(random_() % 100);
    const CopyMode mode = random_() % 16 == 0 ? CopyMode::blocking : non_blocking;

    switch (random_() % 10) {
      case 0:  // A free, then an allocation whose varying size splits and merges blocks.
        target.tensor = {};
        target.tensor =
            full<std::int32_t>({1 + (number % 8), length}, number, pick(world_.devices))[-1];
        std::ranges::fill(target.model, number);
        return;
      case 1:
      case 2: target.tensor = source.tensor.to(pick(world_.devices), mode).clone(); break;
      case 3:
        if (source.tensor.is_cuda()) {
          target.tensor = source.tensor.to("cpu", mode);
        } else {
          target.tensor = source.tensor.clone().pin_memory();
        }
        break;
      case 4:
      case 5: target.tensor.copy_(source.tensor, mode); break;
      case 6:
      case 7: return subtract(target, source, mode);
      case 8: return overwrite_first(target, number);
      default:
        wrong_reads_ += number < 30 && target.tensor.to_vector() != target.model ? 1 : 0;
        return;
    }
    target.model = source.model;
  }

  static void subtract(Slot& target, const Slot& source, CopyMode mode) {
    target.tensor -= source.tensor.to(target.tensor.device(), mode);
    std::ranges::transform(
        target.model, source.model, target.model.begin(),
        [](std::int64_t a, std::int64_t b) { return static_cast<std::int32_t>(a - b); });
  }

  static void overwrite_first(Slot& target, std::int32_t number) {
    if (target.tensor.is_cuda()) {
      target.tensor[0].fill_(number);
    } else {
      *target.tensor.data_ptr() = number;
    }
    target.model[0] = number;
  }

  World& world_;
  std::mt19937 random_;
  int wrong_reads_ = 0;
};

TEST_CASE("random use of tensors across streams and GPUs and threads matches a CPU model") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  World world;
  auto other = std::async(std::launch::async, [&] { return Actor{world, seed + 100}.run(4000); });
  CHECK(Actor{world, seed}.run(4000) == 0);
  CHECK(other.get() == 0);
  for (const Slot& slot : world.slots) CHECK(slot.tensor.to_vector() == slot.model);

  CHECK(sim::counters().kernel_streams.size() == world.streams.size());
  CHECK(sim::counters().peer_copies > 0);
}

}  // namespace devsel::test::random_use_test
