#pragma once

#include <cstdint>

#include <devsel/backend/common/math.hpp>
#include <devsel/core/dtype.hpp>
#include <devsel/ops/normalization/kernel/groups.hpp>
#include <devsel/ops/normalization/kernel/standardizer.hpp>

namespace devsel::detail {

/// The gradients of the input, the weight and the bias. As a kernel of groups it gives the first.
template <class Weights, FloatingPoint T>
struct NormalizeBackward {
  GroupLayout groups;
  T* out;              ///< The input's gradient, or null.
  T* weight_gradient;  ///< This and the bias's gradient may both be null.
  T* bias_gradient;
  const T* grad;
  const T* in;
  const T* weight;
  Standardizers<const T> used;
  bool moments_were_measured;  ///< If they came from the input, the gradient flows through them.
  bool centers;

  /// What flows through the moments is offset + slope * the standardised input.
  struct Summary {
    T offset;
    T slope;
    T scale;

    /// An element's, from the gradient of its standardised value.
    DEVSEL_HOST_DEVICE T gradient(T own, T standard) const {
      // With given moments the slope is 0, and must not meet an infinity. With measured ones, an
      // input that is not finite has already made the slope NaN.
      const T finite = math::select(math::abs(standard) < math::infinity<T>, standard, T{0});
      return (own - offset - (slope * finite)) * scale;
    }
  };

  /// What an element adds to the gradients of its bias and of its weight.
  DEVSEL_HOST_DEVICE Sums<T> parameter_term(std::int64_t index, Standardizer<T> standardize) const {
    return {grad[index], grad[index] * standardize(in[index])};
  }

  DEVSEL_HOST_DEVICE void store_parameters(std::int64_t index, SumPair sums) const {
    if (weight_gradient == nullptr) return;
    bias_gradient[index] = static_cast<T>(sums.first);
    weight_gradient[index] = static_cast<T>(sums.second);
  }

  DEVSEL_HOST_DEVICE bool needs_sums() const { return moments_were_measured; }

  DEVSEL_HOST_DEVICE Sums<T> term(GroupPlace place) const {
    return parameter_term(place.index, used[place.group]) * weight[Weights::weight_at(place)];
  }

  DEVSEL_HOST_DEVICE Summary summarize(std::int64_t group, SumPair sums) const {
    if (!moments_were_measured) return {0, 0, used[group].scale};

    // An element that is its own mean has no effect. Rounding must not give it a gradient.
    if (groups.length() == 1 && centers) return {0, 0, 0};

    const SumPair means = sums * (1 / static_cast<double>(groups.length()));
    return {centers ? static_cast<T>(means.first) : 0, static_cast<T>(means.second),
            used[group].scale};
  }

  DEVSEL_HOST_DEVICE void store(std::int64_t /*group*/, Summary /*summary*/) const {}

  DEVSEL_HOST_DEVICE T element_with(GroupPlace place, Summary summary,
                                    Standardizer<T> standardize) const {
    return summary.gradient(grad[place.index] * weight[Weights::weight_at(place)],
                            standardize(in[place.index]));
  }
};

}  // namespace devsel::detail
