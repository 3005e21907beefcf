#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

#include <devsel/backend/common/philox.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/common/generate.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/ops/random/kernel.hpp>
#include <devsel/ops/random/random.hpp>

namespace devsel {
namespace detail {

template <Element T>
Tensor<T> random_integers(std::int64_t low, std::int64_t high, const Shape& shape, Device device) {
  if (low >= high) fail<Error>("randint: low ({}) must be below high ({})", low, high);
  if constexpr (std::integral<T>) {
    if (!fits_in<T>(low) || !fits_in<T>(high - 1)) {
      fail<Error>("randint: {} to {} does not fit in {}", low, high - 1, dtype_of<T>);
    }
  } else if (constexpr auto exact = std::int64_t{1} << std::numeric_limits<T>::digits;
             low < -exact || high - 1 > exact) {
    fail<Error>("randint: {} cannot hold every integer from {} to {}", dtype_of<T>, low, high - 1);
  }
  const std::uint64_t range = wrapping(high) - wrapping(low);
  return generate<UniformInteger, T>("randint", shape, device, {next_sequence(device), low, range});
}

template <FloatingPoint T>
Tensor<T> fan_in_parameter(const char* layer, const Shape& shape, std::int64_t fan_in) {
  const double bound = fan_in > 0 ? 1 / math::sqrt(static_cast<double>(fan_in)) : 0;
  using Wide = compute_t<T>;
  const Uniform::Of<Wide> centred{next_sequence(get_default_device()), Wide{-0.5},
                                  static_cast<Wide>(2 * bound)};
  return generate<Uniform, T>(layer, shape, get_default_device(), centred).requires_grad_();
}

}  // namespace detail

DEVSEL_INLINE void manual_seed(std::uint64_t seed) {
  detail::generator().seed = seed;
  detail::generator().draws = 0;
  detail::generator().forks = 0;
  detail::generator().follows_rank = false;
}

DEVSEL_INLINE Tensor<std::int64_t> get_rng_state() {
  Tensor<std::int64_t> state = empty<std::int64_t>({2}, DeviceType::cpu);
  state.data_ptr()[0] = static_cast<std::int64_t>(detail::generator().seed);
  state.data_ptr()[1] = static_cast<std::int64_t>(detail::generator().draws);
  return state;
}

DEVSEL_INLINE void set_rng_state(const Tensor<std::int64_t>& state) {
  if (state.shape() != Shape{2}) {
    detail::fail<ShapeError>("set_rng_state: expected shape [2], but got {}", state.shape());
  }
  detail::generator().seed = static_cast<std::uint64_t>(state[0].item());
  detail::generator().draws = static_cast<std::uint64_t>(state[1].item());
}

template <FloatingPoint T>
Tensor<T> rand(const Shape& shape, Device device) {
  if constexpr (HalfPrecision<T>) {
    // A rounded float could be 1.
    constexpr int steps = 1 << std::numeric_limits<T>::digits;
    return detail::apply<T>("rand", detail::Mul{}, randint<T>(steps, shape, device), 1.0F / steps);
  } else {
    return detail::generate<detail::Uniform, T>("rand", shape, device,
                                                {detail::next_sequence(device)});
  }
}

template <FloatingPoint T>
Tensor<T> randn(const Shape& shape, Device device) {
  return detail::generate<detail::Normal, T>("randn", shape, device,
                                             {detail::next_sequence(device)});
}

namespace detail {

DEVSEL_INSTANTIATE_FOR_ELEMENTS(random_integers);
DEVSEL_INSTANTIATE_FOR_FLOATS(fan_in_parameter);

}  // namespace detail

DEVSEL_INSTANTIATE_FOR_FLOATS(rand);
DEVSEL_INSTANTIATE_FOR_FLOATS(randn);

}  // namespace devsel

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/random/cuda.cuh>
#endif
