// Elementwise functions of one tensor.

#include "../table.hpp"

namespace opinfo {
namespace {

void add_transcendental(Table& table) {
  table.unary<Floats>("exp", [](auto&& x) { return ds::exp(x); });
  table.unary<Floats>("exp2", [](auto&& x) { return ds::exp2(x); });
  table.unary<Floats>("expm1", [](auto&& x) { return ds::expm1(x); });
  table.unary<Floats>("log", [](auto&& x) { return ds::log(x); });
  table.unary<Floats>("log2", [](auto&& x) { return ds::log2(x); });
  table.unary<Floats>("log10", [](auto&& x) { return ds::log10(x); });
  table.unary<Floats>("log1p", [](auto&& x) { return ds::log1p(x); });
  table.unary<Floats>("sqrt", [](auto&& x) { return ds::sqrt(x); });
  table.unary<Floats>("rsqrt", [](auto&& x) { return ds::rsqrt(x); });
  table.unary<Floats>("reciprocal", [](auto&& x) { return ds::reciprocal(x); });
  table.unary<Floats>("erf", [](auto&& x) { return ds::erf(x); });
  table.unary<Floats>("erfc", [](auto&& x) { return ds::erfc(x); });
  table.add<Floats>("logit", "input, eps=None",
                    [](auto& in) { return ds::logit(in.x(), in.optional_real("eps")); });

  table.unary<Floats>("sin", [](auto&& x) { return ds::sin(x); });
  table.unary<Floats>("cos", [](auto&& x) { return ds::cos(x); });
  table.unary<Floats>("tan", [](auto&& x) { return ds::tan(x); });
  table.unary<Floats>("asin", [](auto&& x) { return ds::asin(x); });
  table.unary<Floats>("acos", [](auto&& x) { return ds::acos(x); });
  table.unary<Floats>("atan", [](auto&& x) { return ds::atan(x); });
  table.unary<Floats>("sinh", [](auto&& x) { return ds::sinh(x); });
  table.unary<Floats>("cosh", [](auto&& x) { return ds::cosh(x); });
  table.unary<Floats>("tanh", [](auto&& x) { return ds::tanh(x); });
  table.unary<Floats>("asinh", [](auto&& x) { return ds::asinh(x); });
  table.unary<Floats>("acosh", [](auto&& x) { return ds::acosh(x); });
  table.unary<Floats>("atanh", [](auto&& x) { return ds::atanh(x); });
}

void add_piecewise(Table& table) {
  table.unary<Numbers>("neg", [](auto&& x) { return ds::neg(x); });
  table.unary<Numbers>("abs", [](auto&& x) { return ds::abs(x); });
  table.unary<Numbers>("sign", [](auto&& x) { return ds::sign(x); });
  table.unary<Numbers>("square", [](auto&& x) { return ds::square(x); });
  table.unary<Floats>("floor", [](auto&& x) { return ds::floor(x); });
  table.unary<Floats>("ceil", [](auto&& x) { return ds::ceil(x); });
  table.unary<Floats>("trunc", [](auto&& x) { return ds::trunc(x); });
  table.unary<Floats>("frac", [](auto&& x) { return ds::frac(x); });
  table.unary<Floats>("round", [](auto&& x) { return ds::round(x); });
  for (const char* name : {"round.decimals_0", "round.decimals_3", "round.decimals_neg_3"}) {
    table.add<Floats>(name, "input, decimals",
                      [](auto& in) { return ds::round(in.x(), in.integer("decimals")); });
  }

  table.unary<Bits>("bitwise_not", [](auto&& x) { return ds::bitwise_not(x); });
  table.unary<Elements>("logical_not", [](auto&& x) { return ds::logical_not(x); });
  table.unary<Elements>("isnan", [](auto&& x) { return ds::isnan(x); });
  table.unary<Elements>("isinf", [](auto&& x) { return ds::isinf(x); });
  table.unary<Elements>("isfinite", [](auto&& x) { return ds::isfinite(x); });
  table.add<Elements>("nan_to_num", "input, nan=0, posinf=None, neginf=None", [](auto& in) {
    return ds::nan_to_num(in.x(), {.nan = in.real("nan"),
                                   .posinf = in.optional_real("posinf"),
                                   .neginf = in.optional_real("neginf")});
  });
}

template <class To>
void add_cast(Table& table, const char* name) {
  table.add<Elements>(name, "input, memory_format=None",
                      [](auto& in) { return in.x().template to<To>(); });
}

void add_casts(Table& table) {
  add_cast<double>(table, "double");
  add_cast<float>(table, "float");
  add_cast<ds::Half>(table, "half");
  add_cast<ds::BFloat16>(table, "bfloat16");
  add_cast<std::int64_t>(table, "long");
  add_cast<std::int32_t>(table, "int");
  add_cast<std::uint8_t>(table, "byte");
  add_cast<bool>(table, "bool");
}

ds::GeluForm gelu_form(const Arguments& in) {
  return in.choice<ds::GeluForm>("approximate", {"none", "tanh"});
}

void add_activations(Table& table) {
  table.unary<Numbers>("relu", [](auto&& x) { return ds::relu(x); });
  table.unary<Numbers>("relu6", [](auto&& x) { return ds::relu6(x); });
  table.add<Numbers>("relu_", "input", [](auto& in) { return ds::relu_(in.target()); });
  table.unary<Floats>("sigmoid", [](auto&& x) { return ds::sigmoid(x); });
  table.unary<Floats>("logsigmoid", [](auto&& x) { return ds::logsigmoid(x); });
  table.unary<Floats>("hardsigmoid", [](auto&& x) { return ds::hardsigmoid(x); });
  table.unary<Floats>("hardswish", [](auto&& x) { return ds::hardswish(x); });
  table.unary<Floats>("silu", [](auto&& x) { return ds::silu(x); });
  table.unary<Floats>("selu", [](auto&& x) { return ds::selu(x); });
  table.unary<Floats>("mish", [](auto&& x) { return ds::mish(x); });
  table.unary<Floats>("softsign", [](auto&& x) { return ds::softsign(x); });
  table.unary<Floats>("tanhshrink", [](auto&& x) { return ds::tanhshrink(x); });

  table.add<Floats>("gelu", "input, approximate=None", [](auto& in) {
    return in.has("approximate") ? ds::gelu(in.x(), gelu_form(in)) : ds::gelu(in.x());
  });
  table.add<Floats>("elu", "input, alpha=1",
                    [](auto& in) { return ds::elu(in.x(), in.real("alpha")); });
  table.add<Floats>("celu", "input, alpha=1",
                    [](auto& in) { return ds::celu(in.x(), in.real("alpha")); });
  table.add<Floats>("glu", "input, dim=-1",
                    [](auto& in) { return ds::glu(in.x(), in.integer("dim")); });
  table.add<Floats>("softplus", "input, beta=1, threshold=20", [](auto& in) {
    return ds::softplus(in.x(), {.beta = in.real("beta"), .threshold = in.real("threshold")});
  });

  table.add<Floats>("leaky_relu", "input, negative_slope=0.01",
                    [](auto& in) { return ds::leaky_relu(in.x(), in.real("negative_slope")); });
  table.add<Floats>("prelu", "input, weight",
                    [](auto& in) { return ds::prelu(in.x(), in.tensor("weight")); });
  table.add<Floats>("hardtanh", "input, min_val=-1, max_val=1", [](auto& in) {
    return ds::hardtanh(in.x(), in.real("min_val"), in.real("max_val"));
  });
  table.add<Numbers>("threshold", "input, threshold, value", [](auto& in) {
    return ds::threshold(in.x(), in.scalar("threshold"), in.scalar("value"));
  });
  table.add<Floats>("hardshrink", "input, lambd=0.5",
                    [](auto& in) { return ds::hardshrink(in.x(), in.real("lambd")); });
  table.add<Floats>("softshrink", "input, lambd=0.5",
                    [](auto& in) { return ds::softshrink(in.x(), in.real("lambd")); });
}

}  // namespace

void add_functions(Table& table) {
  add_transcendental(table);
  add_piecewise(table);
  add_casts(table);
  add_activations(table);
}

}  // namespace opinfo
