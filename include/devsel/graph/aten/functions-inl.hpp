#pragma once

#include <numbers>
#include <optional>

#include <devsel/graph/aten/functions.hpp>
#include <devsel/ops/activation/activation.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/finite.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/math/power.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/rounding/rounding.hpp>
#include <devsel/ops/special/exponential.hpp>
#include <devsel/ops/special/trigonometric.hpp>

namespace devsel::detail::graph::aten {

DEVSEL_INLINE void add_exponentials(Table& table) {
  table.add("exp(self)", []<class T>(In<T> x) { return exp(x); });
  table.add("exp2(self)", []<class T>(In<T> x) { return exp2(x); });
  table.add("expm1(self)", []<class T>(In<T> x) { return expm1(x); });
  table.add("log(self)", []<class T>(In<T> x) { return log(x); });
  table.add("log2(self)", []<class T>(In<T> x) { return log2(x); });
  table.add("log10(self)", []<class T>(In<T> x) { return log10(x); });
  table.add("log1p(self)", []<class T>(In<T> x) { return log1p(x); });
  table.add("logit|special_logit(self, eps=None)",
            []<class T>(In<T> x, std::optional<double> eps) { return logit(x, eps); });
  table.add("sqrt(self)", []<class T>(In<T> x) { return sqrt(x); });
  table.add("rsqrt(self)", []<class T>(In<T> x) { return rsqrt(x); });
  table.add("reciprocal(self)", []<class T>(In<T> x) { return reciprocal(x); });
  table.add("erf|special_erf(self)", []<class T>(In<T> x) { return erf(x); });
  table.add("erfc(self)", []<class T>(In<T> x) { return erfc(x); });
}

DEVSEL_INLINE void add_angles(Table& table) {
  table.add("sin(self)", []<class T>(In<T> x) { return sin(x); });
  table.add("cos(self)", []<class T>(In<T> x) { return cos(x); });
  table.add("tan(self)", []<class T>(In<T> x) { return tan(x); });
  table.add("asin|arcsin(self)", []<class T>(In<T> x) { return asin(x); });
  table.add("acos|arccos(self)", []<class T>(In<T> x) { return acos(x); });
  table.add("atan|arctan(self)", []<class T>(In<T> x) { return atan(x); });
  table.add("sinh(self)", []<class T>(In<T> x) { return sinh(x); });
  table.add("cosh(self)", []<class T>(In<T> x) { return cosh(x); });
  table.add("tanh(self)", []<class T>(In<T> x) { return tanh(x); });
  table.add("asinh|arcsinh(self)", []<class T>(In<T> x) { return asinh(x); });
  table.add("acosh|arccosh(self)", []<class T>(In<T> x) { return acosh(x); });
  table.add("atanh|arctanh(self)", []<class T>(In<T> x) { return atanh(x); });

  table.add("deg2rad(self)", []<class T>(In<T> x) { return x * (std::numbers::pi / 180); });
  table.add("rad2deg(self)", []<class T>(In<T> x) { return x * (180 / std::numbers::pi); });
  table.add("sinc|special_sinc(self)", []<class T>(In<T> x) {
    const Tensor<bool> is_zero = x == 0;
    const Tensor<T> angle = masked_fill(x, is_zero, 1) * std::numbers::pi;
    return masked_fill(sin(angle) / angle, is_zero, 1);
  });
}

DEVSEL_INLINE void add_signs_and_rounding(Table& table) {
  table.add<NumberTypes>("neg|negative(self)", []<class T>(In<T> x) { return -x; });
  table.add<NumberTypes>("abs|absolute(self)", []<class T>(In<T> x) { return abs(x); });
  table.add<NumberTypes>("sign|sgn(self)", []<class T>(In<T> x) { return sign(x); });
  table.add<NumberTypes>("square(self)", []<class T>(In<T> x) { return square(x); });

  table.add("floor(self)", []<class T>(In<T> x) { return floor(x); });
  table.add("ceil(self)", []<class T>(In<T> x) { return ceil(x); });
  table.add("trunc|fix(self)", []<class T>(In<T> x) { return trunc(x); });
  table.add("frac(self)", []<class T>(In<T> x) { return frac(x); });
  table.add("round(self)", []<class T>(In<T> x) { return round(x); });
  table.add("round(self, decimals)",
            []<class T>(In<T> x, Int decimals) { return round(x, decimals); });
  table.add<BitTypes>("floor|ceil|trunc|fix|round|sign|sgn(self)",
                      []<class T>(In<T> x) { return x.clone(); });

  table.add<ComputeTypes>(Dispatch::by_input, "isnan(self)",
                          []<class T>(In<T> x) { return isnan(x); });
  table.add<ComputeTypes>(Dispatch::by_input, "isinf(self)",
                          []<class T>(In<T> x) { return isinf(x); });
  table.add<ComputeTypes>(Dispatch::by_input, "isfinite(self)",
                          []<class T>(In<T> x) { return isfinite(x); });
  table.untyped("isposinf(self)", [](In<double> x) { return x == math::infinity<double>; });
  table.untyped("isneginf(self)", [](In<double> x) { return x == -math::infinity<double>; });
  table.untyped("signbit(self)",
                [](In<double> x) { return (x < 0) | (reciprocal(x.detach()) < 0); });
  using Replacement = std::optional<double>;
  table.add<ElementTypes>(
      "nan_to_num(self, nan=None, posinf=None, neginf=None)",
      []<class T>(In<T> x, Replacement nan, Replacement posinf, Replacement neginf) {
        return nan_to_num(x, {nan.value_or(0), posinf, neginf});
      });
}

DEVSEL_INLINE void add_activations(Table& table) {
  table.add<NumberTypes>("relu(self)", []<class T>(In<T> x) { return relu(x); });
  table.add("relu6(self)", []<class T>(In<T> x) { return relu6(x); });
  table.add("sigmoid|special_expit(self)", []<class T>(In<T> x) { return sigmoid(x); });
  table.add("silu(self)", []<class T>(In<T> x) { return silu(x); });
  table.add("mish(self)", []<class T>(In<T> x) { return mish(x); });
  table.add("selu(self)", []<class T>(In<T> x) { return selu(x); });
  table.add("log_sigmoid(self)", []<class T>(In<T> x) { return logsigmoid(x); });
  table.add("hardsigmoid(self)", []<class T>(In<T> x) { return hardsigmoid(x); });
  table.add("hardswish(self)", []<class T>(In<T> x) { return hardswish(x); });

  table.add("gelu(self, approximate='none')", []<class T>(In<T> x, const Value& form) {
    return gelu(x, enumerator<GeluForm>(form, {"none", "tanh"}));
  });
  table.add("elu(self, alpha=1, scale=1, input_scale=1)",
            []<class T>(In<T> x, double alpha, double scale, double input_scale) {
              const Tensor<T> y =
                  input_scale == 1 ? elu(x, alpha)
                                   : where(x > 0, x, expm1(clamp_max(x, 0) * input_scale) * alpha);
              return scale == 1 ? y : y * scale;
            });
  table.add("celu(self, alpha=1)", []<class T>(In<T> x, double alpha) { return celu(x, alpha); });
  table.add("leaky_relu(self, negative_slope=0.01)",
            []<class T>(In<T> x, double slope) { return leaky_relu(x, slope); });
  table.add("prelu(self, weight)", []<class T>(In<T> x, In<T> weight) { return prelu(x, weight); });
  table.add("glu(self, dim=-1)", []<class T>(In<T> x, Int dim) { return glu(x, dim); });
  table.add("softplus(self, beta=1, threshold=20)",
            []<class T>(In<T> x, double beta, double limit) { return softplus(x, {beta, limit}); });
  table.add("hardtanh(self, min_val=-1, max_val=1)",
            []<class T>(In<T> x, double low, double high) { return hardtanh(x, low, high); });
  table.add<IntegerTypes>("hardtanh(self, min_val=-1, max_val=1)",
                          []<class T>(In<T> x, Int low, Int high) {
                            return clamp(x.template to<Int>(), low, high).template to<T>();
                          });
  table.add("threshold(self, threshold, value)", []<class T>(In<T> x, double limit, double value) {
    return threshold(x, limit, value);
  });
  table.add("hardshrink(self, lambd=0.5)",
            []<class T>(In<T> x, double lambd) { return hardshrink(x, lambd); });
  table.add("softshrink(self, lambd=0.5)",
            []<class T>(In<T> x, double lambd) { return softshrink(x, lambd); });
}

DEVSEL_INLINE void add_functions(Table& table) {
  add_exponentials(table);
  add_angles(table);
  add_signs_and_rounding(table);
  add_activations(table);
}

}  // namespace devsel::detail::graph::aten
