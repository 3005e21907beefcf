#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <utility>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/philox.hpp>
#include <devsel/core/device.hpp>
#include <devsel/platform/process.hpp>

namespace devsel::detail {

/// A seed, and a count of the random tensors that have been drawn with it.
struct Generator {
  std::atomic<std::uint64_t> seed;
  std::atomic<std::uint64_t> draws = 0;
  std::atomic<std::uint64_t> forks = 0;

  /// In data-parallel training, the ranks part ways at broadcast_parameters. manual_seed brings
  /// them together again, as for a split of the data, except in their dropout masks.
  std::atomic<std::uint64_t> rank = 0;
  std::atomic<bool> follows_rank = false;

  explicit Generator(std::uint64_t first_seed) : seed{first_seed} {}
  Generator(const Generator& other)
      : seed{other.seed.load()},
        draws{other.draws.load()},
        rank{other.rank.load()},
        follows_rank{other.follows_rank.load()} {}

  RandomSequence next() { return follows_rank ? next_mask() : RandomSequence{seed, draws++}; }
  RandomSequence next_mask() { return {rank == 0 ? seed.load() : derived_seed(rank).low, draws++}; }

  /// Gives a forked child a sequence of its own, which follows from its parent's.
  void branch_off() { seed = derived_seed(forks.exchange(0)).high; }

 private:
  /// No tensor is drawn from this sequence, since `draws` never gets so far.
  RandomBits derived_seed(std::uint64_t number) const {
    return RandomSequence{seed, UINT64_MAX}.at(static_cast<std::int64_t>(number));
  }
};

DEVSEL_SINGLETON inline thread_local Generator* scoped_generator = nullptr;

DEVSEL_SINGLETON inline Generator& process_generator() {
  const auto start = [] {
    platform::on_fork([] { ++process_generator().forks; }, nullptr,
                      [] { process_generator().branch_off(); });

    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    return RandomSequence{wrapping(std::int64_t{now}), wrapping(platform::process_id())}.at(0).low;
  };
  static Generator shared{start()};
  return shared;
}

inline Generator& generator() {
  return scoped_generator != nullptr ? *scoped_generator : process_generator();
}

/// The sequence for a new random tensor. One on "meta" uses none up.
inline RandomSequence next_sequence(Device device) {
  return device.is_meta() ? RandomSequence{} : generator().next();
}

/// Gives this thread a generator of its own until the scope ends.
class GeneratorScope {
 public:
  explicit GeneratorScope(const Generator& start)
      : generator_{start}, outer_{std::exchange(scoped_generator, &generator_)} {}
  ~GeneratorScope() { scoped_generator = outer_; }

  GeneratorScope(const GeneratorScope&) = delete;
  GeneratorScope& operator=(const GeneratorScope&) = delete;

 private:
  Generator generator_;
  Generator* outer_;
};

}  // namespace devsel::detail
