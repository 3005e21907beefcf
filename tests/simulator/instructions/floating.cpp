// Floating-point arithmetic. Approximate instructions give the host's, more exact, result.

#include <cmath>
#include <limits>

#include "instructions/decode.hpp"
#include "instructions/float_format.hpp"
#include "instructions/lanewise.hpp"

namespace devsel::sim {
namespace {

template <class T>
using Arithmetic = T (*)(T, T, T);

/// The slow way, which serves every modifier, and computes the 16-bit formats in double.
template <class T>
void apply_modified(Warp& warp, const Instruction& instruction, LaneMask lanes,
                    Arithmetic<T> arithmetic) {
  const Type& type = instruction.type;
  const RoundingScope scope(instruction.rounding);

  // The arithmetic has already rounded, so packing a float or a double is exact.
  Instruction packing = instruction;
  packing.rounding = Rounding::nearest;

  for_each_lane(lanes, [&](unsigned lane) {
    Bits result = 0;
    for (unsigned shift = 0; shift < type.width * type.elements; shift += type.width) {
      const auto input = [&](unsigned source) {
        if (source >= instruction.source_count) return T{0};
        const Bits bits = warp.read(instruction.sources[source])[lane] >> shift;
        return static_cast<T>(unpack_float(bits, type, instruction.flush_subnormals));
      };
      result |= pack_float(arithmetic(input(0), input(1), input(2)), packing) << shift;
    }
    warp.write(instruction.results[0])[lane] = result;
  });
}

template <class T, class Function>
T evaluate(T a, T b, T c) {
  if constexpr (std::is_invocable_v<Function, T>) {
    return Function{}(a);
  } else if constexpr (std::is_invocable_v<Function, T, T>) {
    return Function{}(a, b);
  } else {
    return Function{}(a, b, c);
  }
}

template <class T, class Function>
Handler handler_in(const Instruction& instruction) {
  const bool plain = !instruction.type.is_half() && instruction.rounding == Rounding::nearest &&
                     !instruction.flush_subnormals && !instruction.saturate;
  if (plain) {
    return on_bits([](Inputs in) {
      return to_bits(evaluate<T, Function>(float_from_bits<T>(in.a), float_from_bits<T>(in.b),
                                           float_from_bits<T>(in.c)));
    });
  }
  return [](Warp& warp, const Instruction& modified, LaneMask lanes) {
    apply_modified<T>(warp, modified, lanes, evaluate<T, Function>);
  };
}

/// The handler for a generic lambda of one, two or three numbers.
template <class Function>
Handler on_floats(const Instruction& instruction, Function /*function*/) {
  if (instruction.type.width == 32) return handler_in<float, Function>(instruction);
  return handler_in<double, Function>(instruction);
}

// Both ignore a NaN, and put -0 below +0.
template <class T>
T smaller(T a, T b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

template <class T>
T larger(T a, T b) {
  return std::isnan(b) || a > b || (a == b && !std::signbit(a)) ? a : b;
}

template <class T>
T unless_nan(T a, T b, T result) {
  return std::isunordered(a, b) ? std::numeric_limits<T>::quiet_NaN() : result;
}

Handler decode_extremum(Statement& statement, const Instruction& in) {
  statement.require(statement.operand_sizes.size() == 3);
  const bool is_min = statement.is("min");

  if (statement.take("NaN")) {
    return is_min ? on_floats(in, [](auto a, auto b) { return unless_nan(a, b, smaller(a, b)); })
                  : on_floats(in, [](auto a, auto b) { return unless_nan(a, b, larger(a, b)); });
  }
  return is_min ? on_floats(in, [](auto a, auto b) { return smaller(a, b); })
                : on_floats(in, [](auto a, auto b) { return larger(a, b); });
}

Handler floating_handler(Statement& statement, const Instruction& in) {
  if (statement.is("add")) return on_floats(in, [](auto a, auto b) { return a + b; });
  if (statement.is("sub")) return on_floats(in, [](auto a, auto b) { return a - b; });
  if (statement.is("mul")) return on_floats(in, [](auto a, auto b) { return a * b; });
  if (statement.is("div")) return on_floats(in, [](auto a, auto b) { return a / b; });
  if (statement.is("neg")) return on_floats(in, [](auto a) { return -a; });
  if (statement.is("abs")) return on_floats(in, [](auto a) { return std::fabs(a); });
  if (statement.is("rcp")) return on_floats(in, [](auto a) { return 1 / a; });
  if (statement.is("sqrt")) return on_floats(in, [](auto a) { return std::sqrt(a); });
  if (statement.is("rsqrt")) return on_floats(in, [](auto a) { return 1 / std::sqrt(a); });
  if (statement.is("sin")) return on_floats(in, [](auto a) { return std::sin(a); });
  if (statement.is("cos")) return on_floats(in, [](auto a) { return std::cos(a); });
  if (statement.is("tanh")) return on_floats(in, [](auto a) { return std::tanh(a); });
  if (statement.is("ex2")) return on_floats(in, [](auto a) { return std::exp2(a); });
  if (statement.is("lg2")) return on_floats(in, [](auto a) { return std::log2(a); });
  if (statement.is("copysign")) {
    return on_floats(in, [](auto sign, auto magnitude) { return std::copysign(magnitude, sign); });
  }
  if (statement.is_one_of({"min", "max"})) return decode_extremum(statement, in);
  return on_floats(in, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
}

}  // namespace

Handler decode_floating(Statement& statement, Instruction& instruction) {
  if (!statement.is_one_of({"add", "sub", "mul", "div", "neg", "abs", "rcp", "sqrt", "rsqrt", "sin",
                            "cos", "tanh", "ex2", "lg2", "copysign", "min", "max", "fma", "mad"}) ||
      !statement.has_floating_type()) {
    return nullptr;
  }

  instruction.type = statement.take_type();
  take_float_modifiers(statement, instruction);
  statement.ignore({"approx", "full"});
  return floating_handler(statement, instruction);
}

}  // namespace devsel::sim
