#pragma once

#include <unistd.h>
#include <atomic>
#include <cstdint>
#include <ctime>
#include <utility>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/ops/random/kernel/philox.hpp>

namespace devsel::detail {

/// A seed, and a count of the random tensors that have been drawn with it.
struct Generator {
  std::atomic<std::uint64_t> seed;
  std::atomic<std::uint64_t> draws = 0;

  RandomSequence next() { return {seed, draws++}; }
};

DEVSEL_EXPORT inline thread_local Generator* scoped_generator = nullptr;

DEVSEL_EXPORT inline Generator& generator() {
  const auto unpredictable_seed = [] {
    std::timespec now{};
    std::timespec_get(&now, TIME_UTC);
    const RandomSequence mixer{wrapping(std::int64_t{now.tv_sec}), wrapping(getpid())};
    return mixer.at(now.tv_nsec).low;
  };
  static Generator shared{unpredictable_seed()};
  return scoped_generator != nullptr ? *scoped_generator : shared;
}

/// Gives this thread a generator of its own until the scope ends.
class GeneratorScope {
 public:
  explicit GeneratorScope(std::uint64_t seed)
      : generator_{seed}, outer_{std::exchange(scoped_generator, &generator_)} {}

  ~GeneratorScope() { scoped_generator = outer_; }
  GeneratorScope(const GeneratorScope&) = delete;
  GeneratorScope& operator=(const GeneratorScope&) = delete;

 private:
  Generator generator_;
  Generator* outer_;
};

}  // namespace devsel::detail
