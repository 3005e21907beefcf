#pragma once

#include <limits>
#include <string>

#include <devsel/tensor/tensor.hpp>

// Results are compared by plain loops on the host, so that the check does not rely on the kernels
// under test.

namespace devsel::detail::bench {

/// Returns the difference between two contiguous host tensors. If it exceeds `tolerance`, throws an
/// error whose message starts with `complaint`.
double check_agreement(const AnyTensor& actual, const AnyTensor& expected, double tolerance,
                       const std::string& complaint);

}  // namespace devsel::detail::bench

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/bench/agreement-inl.hpp>
#endif
