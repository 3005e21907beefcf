#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <type_traits>

#include <devsel/backend/common/math.hpp>
#include <devsel/bench/agreement.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/core/format.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail::bench {

/// The largest difference, as a fraction of the largest expected magnitude. A relative error for
/// each element would reject any sum that nearly cancels. A mismatch in an integer, an infinity or
/// a NaN counts as an infinite difference.
template <class T>
double relative_difference(std::span<const T> actual, std::span<const T> expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double difference = 0;
  double scale = 0;

  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto got = static_cast<double>(actual[i]);
    const auto wanted = static_cast<double>(expected[i]);
    if (!std::is_integral_v<T> && math::is_finite(got) && math::is_finite(wanted)) {
      difference = std::max(difference, std::abs(got - wanted));
      scale = std::max(scale, std::abs(wanted));
    } else if (actual[i] != expected[i] && !(math::is_nan(got) && math::is_nan(wanted))) {
      return infinity;
    }
  }
  if (difference == 0) return 0;
  return scale == 0 ? infinity : difference / scale;
}

inline std::string kind_of(const AnyTensor& result) {
  return result.defined() ? fmt::format("{} {}", result.dtype(), result.shape()) : "nothing";
}

DEVSEL_INLINE double check_agreement(const AnyTensor& actual, const AnyTensor& expected,
                                     double tolerance, const std::string& complaint) {
  if (kind_of(actual) != kind_of(expected)) {
    fail<Error>("{}: it gives {}, not {}", complaint, kind_of(actual), kind_of(expected));
  }

  double difference = 0;
  visit_dtype(expected.dtype(), [&]<class T>() {
    const auto count = static_cast<std::size_t>(expected.numel());
    difference = relative_difference<T>({actual.as<T>().data_ptr(), count},
                                        {expected.as<T>().data_ptr(), count});
  });

  if (!math::is_finite(difference) && difference > tolerance) {
    fail<Error>("{}: it gives\n{}\nand not\n{}", complaint, actual, expected);
  }
  if (difference > tolerance) {
    fail<Error>("{}: they differ by {:.3g} of the largest value, and the tolerance is {:.3g}",
                complaint, difference, tolerance);
  }
  return difference;
}

}  // namespace devsel::detail::bench
