#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/graph.hpp>

namespace devsel::detail::graph {

/// Reads None, True, False, a number, 'text' or [].
std::optional<Value> parse_literal(std::string_view text);

struct Parameter {
  std::string name;
  std::optional<Value> fallback = {};  ///< The default, if it has one.
};

/// Which dtype an op computes in. Its tensors are converted to that.
enum class Dispatch : std::uint8_t {
  untyped,
  by_result,    ///< That of its result, so PyTorch's promotion is taken from the graph.
  by_input,     ///< That of its first argument.
  by_operands,  ///< That to which PyTorch promotes its first two arguments.
};

enum class Effect : std::uint8_t {
  pure,
  view,      ///< Its results share memory with its first argument.
  may_copy,  ///< Its result is a view where the layout allows one, as for reshape.
  in_place,  ///< It writes to its first argument, and returns that.
};

/// One way to call an op.
struct Operator {
  /// `signature` is as in "add|sub(self, other, alpha=1)". A name with no overload, as here, stands
  /// for each overload whose arguments fit. "max_norm==None" is a parameter that may have only that
  /// value; it is not passed to the kernel.
  explicit Operator(std::string_view signature);

  /// The parameter's position among those that the kernel takes.
  std::optional<std::size_t> position_of(std::string_view parameter) const;

  std::vector<std::string> names;
  std::vector<Parameter> parameters;
  std::vector<Parameter> fixed;
  bool is_positional = false;  ///< Its arguments come in order, under any names.
  bool is_registered = false;  ///< It is the user's.

  Dispatch dispatch = Dispatch::untyped;
  Effect effect = Effect::pure;
  std::size_t result_count = SIZE_MAX;  ///< PyTorch's op may have more, which are rarely used.

  /// One for each dtype that it takes. An untyped op has only the first.
  std::array<Kernel, ElementTypes::size> kernels;
};

}  // namespace devsel::detail::graph

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/operator-inl.hpp>
#endif
