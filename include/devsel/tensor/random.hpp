#pragma once

#include <unistd.h>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <ctime>
#include <utility>

#include <devsel/kernels/philox.hpp>
#include <devsel/tensor/factories.hpp>

namespace devsel {
namespace detail {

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

}  // namespace detail

/// Restarts the one random sequence that all devices share. Unseeded, each run differs.
inline void manual_seed(std::uint64_t seed) {
  detail::generator().seed = seed;
  detail::generator().draws = 0;
}

/// The generator's position, as two integers on the CPU, for a checkpoint.
inline Tensor<std::int64_t> get_rng_state() {
  Tensor<std::int64_t> state = empty<std::int64_t>({2}, DeviceType::cpu);
  state.data_ptr()[0] = static_cast<std::int64_t>(detail::generator().seed);
  state.data_ptr()[1] = static_cast<std::int64_t>(detail::generator().draws);
  return state;
}

inline void set_rng_state(const Tensor<std::int64_t>& state) {
  if (state.shape() != Shape{2}) {
    detail::fail<ShapeError>("set_rng_state: expected shape [2], but got {}", state.shape());
  }
  detail::generator().seed = static_cast<std::uint64_t>(state[0].item());
  detail::generator().draws = static_cast<std::uint64_t>(state[1].item());
}

/// Uniform in [0, 1). One seed gives the same bits on every device and thread count.
template <std::floating_point T = float>
Tensor<T> rand(const Shape& shape, Device device = get_default_device()) {
  return detail::generate<detail::Uniform, T>("rand", shape, device, {detail::generator().next()});
}

/// Standard normal. One seed gives the same values on every device, to rounding.
template <std::floating_point T = float>
Tensor<T> randn(const Shape& shape, Device device = get_default_device()) {
  return detail::generate<detail::Normal, T>("randn", shape, device, {detail::generator().next()});
}

/// Uniform integers from `low` up to, but without, `high`.
template <Element T = std::int64_t>
Tensor<T> randint(std::int64_t low, std::int64_t high, const Shape& shape,
                  Device device = get_default_device()) {
  if (low >= high) detail::fail<Error>("randint: low ({}) must be below high ({})", low, high);
  if constexpr (std::integral<T>) {
    if (!detail::fits_in<T>(low) || !detail::fits_in<T>(high - 1)) {
      detail::fail<Error>("randint: {} to {} does not fit in {}", low, high - 1, dtype_of<T>);
    }
  }
  const std::uint64_t range = detail::wrapping(high) - detail::wrapping(low);
  return detail::generate<detail::UniformInteger, T>("randint", shape, device,
                                                     {detail::generator().next(), low, range});
}

template <Element T = std::int64_t>
Tensor<T> randint(std::int64_t high, const Shape& shape, Device device = get_default_device()) {
  return randint<T>(0, high, shape, device);
}

template <std::floating_point T>
Tensor<T> rand_like(const Tensor<T>& x) {
  return rand<T>(x.shape(), x.device());
}

template <std::floating_point T>
Tensor<T> randn_like(const Tensor<T>& x) {
  return randn<T>(x.shape(), x.device());
}

}  // namespace devsel
