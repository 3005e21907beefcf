#pragma once

#include <concepts>

#include <devsel/tensor/tensor.hpp>

namespace devsel::detail {

/// Throws an Error with `message`, a string literal, unless every element is true. A GPU does not
/// wait for the answer: it throws when the host next reads a result.
template <std::same_as<bool> T>
void require_all(const Tensor<T>& conditions, const char* message);

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/comparison/require-inl.hpp>
#endif
