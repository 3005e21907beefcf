#pragma once

#include <type_traits>

#include <devsel/graph/aten/arithmetic.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/bitwise/bitwise.hpp>
#include <devsel/ops/bitwise/logical.hpp>
#include <devsel/ops/comparison/clamp.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/math/power.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/rounding/rounding.hpp>
#include <devsel/ops/special/exponential.hpp>
#include <devsel/ops/special/trigonometric.hpp>
#include <devsel/ops/ternary/ternary.hpp>

namespace devsel::detail::graph::aten {

template <class T>
Tensor<T> scaled(In<T> x, const Value& alpha) {
  return read<double>(alpha) == 1 ? x : x * read<Tensor<T>>(alpha);
}

template <class T>
ClampBound<T> bound(In<T> limit) {
  if (!limit.defined()) return {};
  const bool is_number = limit.dim() == 0 && limit.device().is_cpu() && !limit.requires_grad();
  return is_number ? ClampBound<T>{limit.item()} : ClampBound<T>{limit};
}

DEVSEL_INLINE void add_numbers(Table& table) {
  table.add<ComputeTypes>(
      "add(self, other, alpha=1)",
      []<class T>(In<T> a, In<T> b, const Value& alpha) { return a + scaled(b, alpha); });
  table.add<NumberTypes>(
      "sub|subtract(self, other, alpha=1)",
      []<class T>(In<T> a, In<T> b, const Value& alpha) { return a - scaled(b, alpha); });
  table.add<NumberTypes>(
      "rsub(self, other, alpha=1)",
      []<class T>(In<T> a, In<T> b, const Value& alpha) { return b - scaled(a, alpha); });
  table.add<ComputeTypes>("mul|multiply(self, other)",
                          []<class T>(In<T> a, In<T> b) { return a * b; });
  table.add("div|divide|true_divide(self, other, rounding_mode==None)",
            []<class T>(In<T> a, In<T> b) { return a / b; });
  table.add<NumberTypes>("div|divide(self, other, rounding_mode)",
                         []<class T>(In<T> a, In<T> b, const Value& mode) {
                           return div(a, b, enumerator<RoundingMode>(mode, {"trunc", "floor"}));
                         });
  table.add<NumberTypes>("floor_divide(self, other)",
                         []<class T>(In<T> a, In<T> b) { return floor_divide(a, b); });
  table.add<NumberTypes>("remainder(self, other)", []<class T>(In<T> a, In<T> b) { return a % b; });
  table.add<NumberTypes>("fmod(self, other)", []<class T>(In<T> a, In<T> b) { return fmod(a, b); });

  // PyTorch also multiplies for these exponents, which normalisations and GELU use.
  table.add<NumberTypes>("pow.Tensor_Scalar|pow.Scalar(self, exponent)",
                         []<class T>(In<T> x, const Value& exponent) {
                           if (exponent.get_if<AnyTensor>() != nullptr)
                             return pow(x, read<Tensor<T>>(exponent));
                           const T power = read<T>(exponent);
                           if (power == 2) return square(x);
                           return power == 3 ? square(x) * x : pow(x, power);
                         });
  table.add<NumberTypes>("pow(self, exponent)",
                         []<class T>(In<T> a, In<T> b) { return pow(a, b); });

  table.add("atan2(self, other)", []<class T>(In<T> a, In<T> b) { return atan2(a, b); });
  table.add("hypot(self, other)", []<class T>(In<T> a, In<T> b) { return hypot(a, b); });
  table.add("logaddexp(self, other)", []<class T>(In<T> a, In<T> b) { return logaddexp(a, b); });
  table.add("xlogy|special_xlogy(self, other)",
            []<class T>(In<T> a, In<T> b) { return xlogy(a, b); });
  table.add("copysign(self, other)", []<class T>(In<T> a, In<T> b) {
    const Tensor<bool> is_negative = (b < 0) | (reciprocal(b.detach()) < 0);  // Also for -0.
    return abs(a) * where(is_negative, -1.0, 1.0).template to<T>();
  });
  table.add("lerp(self, end, weight)",
            []<class T>(In<T> a, In<T> b, In<T> weight) { return lerp(a, b, weight); });
  table.add(
      "addcmul(self, tensor1, tensor2, value=1)",
      []<class T>(In<T> x, In<T> a, In<T> b, double value) { return addcmul(x, a, b, value); });
  table.add<IntegerTypes>(
      "addcmul(self, tensor1, tensor2, value=1)",
      []<class T>(In<T> x, In<T> a, In<T> b, In<T> value) { return x + (a * b * value); });
  table.add(
      "addcdiv(self, tensor1, tensor2, value=1)",
      []<class T>(In<T> x, In<T> a, In<T> b, double value) { return addcdiv(x, a, b, value); });
}

DEVSEL_INLINE void add_comparisons(Table& table) {
  constexpr Dispatch by_operands = Dispatch::by_operands;
  using Compared = Concat<ComputeTypes, HalfTypes>;  // A number is rounded before it is compared.
  table.add<Compared>(by_operands, "eq(self, other)",
                      []<class T>(In<T> a, In<T> b) { return a == b; });
  table.add<Compared>(by_operands, "ne|not_equal(self, other)",
                      []<class T>(In<T> a, In<T> b) { return a != b; });
  table.add<Compared>(by_operands, "lt|less(self, other)",
                      []<class T>(In<T> a, In<T> b) { return a < b; });
  table.add<Compared>(by_operands, "le|less_equal(self, other)",
                      []<class T>(In<T> a, In<T> b) { return a <= b; });
  table.add<Compared>(by_operands, "gt|greater(self, other)",
                      []<class T>(In<T> a, In<T> b) { return a > b; });
  table.add<Compared>(by_operands, "ge|greater_equal(self, other)",
                      []<class T>(In<T> a, In<T> b) { return a >= b; });
  table.add<ComputeTypes>(
      by_operands, "isclose(self, other, rtol=1e-5, atol=1e-8, equal_nan=False)",
      []<class T>(In<T> a, In<T> b, double rtol, double atol, bool equal_nan) {
        using Real = std::conditional_t<FloatingPoint<T>, T, double>;
        return isclose(a.template to<Real>(), b.template to<Real>(), rtol, atol, equal_nan);
      });
}

DEVSEL_INLINE void add_choices(Table& table) {
  table.add<ComputeTypes>(
      "where(condition, self, other)",
      []<class T>(In<bool> condition, In<T> a, In<T> b) { return where(condition, a, b); });
  table.add<ComputeTypes>(
      "masked_fill(self, mask, value)",
      []<class T>(In<T> x, In<bool> mask, In<T> value) { return where(mask, value, x); });
  table.add<ComputeTypes>("maximum|max(self, other)",
                          []<class T>(In<T> a, In<T> b) { return maximum(a, b); });
  table.add<ComputeTypes>("minimum|min(self, other)",
                          []<class T>(In<T> a, In<T> b) { return minimum(a, b); });
  table.add<ComputeTypes>("fmax(self, other)", []<class T>(In<T> a, In<T> b) {
    return where((a >= b) | isnan(b), a, b);
  });
  table.add<ComputeTypes>("fmin(self, other)", []<class T>(In<T> a, In<T> b) {
    return where((a <= b) | isnan(b), a, b);
  });
  table.add<ComputeTypes>("clamp|clip|clamp_min|clamp_max(self, min=None, max=None)",
                          []<class T>(AsNumber<T> x, AsNumber<T> low, AsNumber<T> high) {
                            return clamp(x, bound(low), bound(high)).template to<T>();
                          });
}

DEVSEL_INLINE void add_bits(Table& table) {
  table.add<BitTypes>("bitwise_and|__and__(self, other)",
                      []<class T>(In<T> a, In<T> b) { return a & b; });
  table.add<BitTypes>("bitwise_or|__or__(self, other)",
                      []<class T>(In<T> a, In<T> b) { return a | b; });
  table.add<BitTypes>("bitwise_xor|__xor__(self, other)",
                      []<class T>(In<T> a, In<T> b) { return a ^ b; });
  table.add<BitTypes>("bitwise_not(self)", []<class T>(In<T> x) { return ~x; });
  table.add<IntegerTypes>("bitwise_left_shift|__lshift__(self, other)",
                          []<class T>(In<T> a, In<T> b) { return bitwise_left_shift(a, b); });
  table.add<IntegerTypes>("bitwise_right_shift|__rshift__(self, other)",
                          []<class T>(In<T> a, In<T> b) { return bitwise_right_shift(a, b); });

  table.untyped("logical_and(self, other)", [](In<bool> a, In<bool> b) { return a & b; });
  table.untyped("logical_or(self, other)", [](In<bool> a, In<bool> b) { return a | b; });
  table.untyped("logical_xor(self, other)", [](In<bool> a, In<bool> b) { return a ^ b; });
  table.untyped("logical_not(self)", [](In<bool> x) { return !x; });
}

DEVSEL_INLINE void add_arithmetic(Table& table) {
  add_numbers(table);
  add_comparisons(table);
  add_choices(table);
  add_bits(table);
}

}  // namespace devsel::detail::graph::aten
