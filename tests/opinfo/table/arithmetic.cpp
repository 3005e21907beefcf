// Elementwise ops of several operands.

#include "../table.hpp"

namespace opinfo {
namespace {

void add_operators(Table& table) {
  const char* scaled = "input, other, alpha=1";
  table.binary<Elements>("add", [](auto&& a, auto&& b) { return a + b; }, scaled);
  table.binary<Numbers>("sub", [](auto&& a, auto&& b) { return a - b; }, scaled);
  table.binary<Numbers>("rsub", [](auto&& a, auto&& b) { return b - a; }, scaled);
  table.binary<Elements>("mul", [](auto&& a, auto&& b) { return a * b; });
  table.binary<Numbers>("true_divide", [](auto&& a, auto&& b) { return a / b; });
  table.binary<Numbers>("__rdiv__", [](auto&& a, auto&& b) { return b / a; });
  table.binary<Numbers>("__rmod__", [](auto&& a, auto&& b) { return b % a; });
  table.binary<Numbers>("floor_divide", [](auto&& a, auto&& b) { return ds::floor_divide(a, b); });
  table.binary<Numbers>("remainder", [](auto&& a, auto&& b) { return ds::remainder(a, b); });
  table.binary<Numbers>("fmod", [](auto&& a, auto&& b) { return ds::fmod(a, b); });
  table.binary<Numbers>("pow", [](auto&& a, auto&& b) { return ds::pow(a, b); });
  table.binary<Numbers>("__rpow__", [](auto&& a, auto&& b) { return ds::pow(b, a); });
  table.binary<Floats>("atan2", [](auto&& a, auto&& b) { return ds::atan2(a, b); });
  table.binary<Floats>("hypot", [](auto&& a, auto&& b) { return ds::hypot(a, b); });
  table.binary<Floats>("logaddexp", [](auto&& a, auto&& b) { return ds::logaddexp(a, b); });
  table.binary<Floats>("xlogy", [](auto&& a, auto&& b) { return ds::xlogy(a, b); });

  table.binary<Numbers>("div.no_rounding_mode", [](auto&& a, auto&& b) { return ds::div(a, b); });
  table.binary<Numbers>(
      "div.trunc_rounding",
      [](auto&& a, auto&& b) { return ds::div(a, b, ds::RoundingMode::trunc); },
      "input, other, rounding_mode='trunc'");
  table.binary<Numbers>(
      "div.floor_rounding",
      [](auto&& a, auto&& b) { return ds::div(a, b, ds::RoundingMode::floor); },
      "input, other, rounding_mode='floor'");

  table.add<Elements>("add_", scaled, [](auto& in) {
    return in.with("other", [&](auto&& b) { return in.target().add_(b); });
  });
  table.add<Numbers>("sub_", scaled, [](auto& in) {
    return in.with("other", [&](auto&& b) { return in.target().sub_(b); });
  });
  table.add<Elements>("mul_", "input, other", [](auto& in) {
    return in.with("other", [&](auto&& b) { return in.target().mul_(b); });
  });
  table.add<Floats>("true_divide_", "input, other", [](auto& in) {
    return in.with("other", [&](auto&& b) { return in.target().div_(b); });
  });
}

void add_logic(Table& table) {
  table.binary<Elements>("eq", [](auto&& a, auto&& b) { return a == b; });
  table.binary<Elements>("ne", [](auto&& a, auto&& b) { return a != b; });
  table.binary<Elements>("lt", [](auto&& a, auto&& b) { return a < b; });
  table.binary<Elements>("le", [](auto&& a, auto&& b) { return a <= b; });
  table.binary<Elements>("gt", [](auto&& a, auto&& b) { return a > b; });
  table.binary<Elements>("ge", [](auto&& a, auto&& b) { return a >= b; });
  table.add<Floats>("isclose", "input, other, rtol=1e-5, atol=1e-8, equal_nan=False", [](auto& in) {
    return ds::isclose(in.x(), in.tensor("other"), in.real("rtol"), in.real("atol"),
                       in.flag("equal_nan"));
  });

  table.binary<Bits>("bitwise_and", [](auto&& a, auto&& b) { return ds::bitwise_and(a, b); });
  table.binary<Bits>("bitwise_or", [](auto&& a, auto&& b) { return ds::bitwise_or(a, b); });
  table.binary<Bits>("bitwise_xor", [](auto&& a, auto&& b) { return ds::bitwise_xor(a, b); });
  table.binary<Bits>("__rand__", [](auto&& a, auto&& b) { return b & a; });
  table.binary<Bits>("__ror__", [](auto&& a, auto&& b) { return b | a; });
  table.binary<Bits>("__rxor__", [](auto&& a, auto&& b) { return b ^ a; });
  table.binary<Integers>("bitwise_left_shift",
                         [](auto&& a, auto&& b) { return ds::bitwise_left_shift(a, b); });
  table.binary<Integers>("bitwise_right_shift",
                         [](auto&& a, auto&& b) { return ds::bitwise_right_shift(a, b); });

  table.add<Elements>("logical_and", "input, other",
                      [](auto& in) { return ds::logical_and(in.x(), in.tensor("other")); });
  table.add<Elements>("logical_or", "input, other",
                      [](auto& in) { return ds::logical_or(in.x(), in.tensor("other")); });
  table.add<Elements>("logical_xor", "input, other",
                      [](auto& in) { return ds::logical_xor(in.x(), in.tensor("other")); });
}

template <class T>
ds::detail::Bound<T> bound_of(const ArgumentsOf<T>& in, const char* name) {
  if (!in.has(name)) return {};
  return in.with(name, [](auto&& bound) { return ds::detail::Bound<T>{bound}; });
}

void add_selection(Table& table) {
  table.binary<Elements>("maximum", [](auto&& a, auto&& b) { return ds::maximum(a, b); });
  table.binary<Elements>("minimum", [](auto&& a, auto&& b) { return ds::minimum(a, b); });
  table.add<Elements>("max.binary", "input, other",
                      [](auto& in) { return ds::max(in.x(), in.tensor("other")); });
  table.add<Elements>("min.binary", "input, other",
                      [](auto& in) { return ds::min(in.x(), in.tensor("other")); });

  table.add<Numbers>("clamp", "input, min=None, max=None", [](auto& in) {
    return ds::clamp(in.x(), bound_of(in, "min"), bound_of(in, "max"));
  });
  table.add<Numbers>("clamp_", "input, min=None, max=None", [](auto& in) {
    return ds::clamp_(in.target(), bound_of(in, "min"), bound_of(in, "max"));
  });
  table.add<Numbers>("clamp_min", "input, min",
                     [](auto& in) { return ds::clamp_min(in.x(), bound_of(in, "min")); });
  table.add<Numbers>("clamp_max", "input, max",
                     [](auto& in) { return ds::clamp_max(in.x(), bound_of(in, "max")); });

  table.add<Elements>("where", "input, condition, other", [](auto& in) {
    const auto condition = in.mask("condition");
    if (!in["input"].tensor.defined())
      return ds::where(condition, in.scalar("input"), in.tensor("other"));
    return in.with("other", [&](auto&& b) { return ds::where(condition, in.x(), b); });
  });
  table.add<Elements>("masked_fill", "input, mask, value", [](auto& in) {
    return ds::masked_fill(in.x(), in.mask("mask"), in.scalar("value"));
  });
  table.add<Elements>("masked_fill_", "input, mask, value", [](auto& in) {
    return ds::masked_fill_(in.target(), in.mask("mask"), in.scalar("value"));
  });
}

void add_ternary(Table& table) {
  table.add<Floats>("lerp", "input, end, weight", [](auto& in) {
    return in.with("weight", [&](auto&& w) { return ds::lerp(in.x(), in.tensor("end"), w); });
  });
  table.add<Floats>("lerp_", "input, end, weight", [](auto& in) {
    return in.with("weight", [&](auto&& w) { return ds::lerp_(in.target(), in.tensor("end"), w); });
  });

  const char* scaled = "input, a, b, value=1";
  table.add<Numbers>("addcmul", scaled, [](auto& in) {
    return ds::addcmul(in.x(), in.tensor("a"), in.tensor("b"), in.scalar("value"));
  });
  table.add<Floats>("addcmul_", scaled, [](auto& in) {
    return ds::addcmul_(in.target(), in.tensor("a"), in.tensor("b"), in.real("value"));
  });
  table.add<Floats>("addcdiv", scaled, [](auto& in) {
    return ds::addcdiv(in.x(), in.tensor("a"), in.tensor("b"), in.real("value"));
  });
  table.add<Floats>("addcdiv_", scaled, [](auto& in) {
    return ds::addcdiv_(in.target(), in.tensor("a"), in.tensor("b"), in.real("value"));
  });
}

}  // namespace

void add_arithmetic(Table& table) {
  add_operators(table);
  add_logic(table);
  add_selection(table);
  add_ternary(table);
}

}  // namespace opinfo
