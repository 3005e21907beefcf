#pragma once

#include <cstdint>

#include <devsel/core/dtype.hpp>

namespace devsel::detail {

/// out[i] = generator(i), for a contiguous `out`.
template <class Generator, Element T>
  requires requires { typename Generator::template Of<T>; }
struct Generate {
  T* out;
  std::int64_t count;
  typename Generator::template Of<T> generator;
};

}  // namespace devsel::detail
