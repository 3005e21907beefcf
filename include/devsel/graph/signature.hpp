#pragma once

// What a model takes from its caller, and the sizes for which its graph is right.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/expression.hpp>

namespace devsel::detail::graph {

/// `scale * variable + offset`. Any other formula has no offset, and is left to the guards.
struct Size {
  std::string text;
  std::string variable = {};
  std::int64_t scale = 0;
  std::optional<std::int64_t> offset = {};
};

struct Input {
  std::string name;
  DType dtype;
  std::vector<Size> sizes;  ///< For an integer, its value.
  bool is_number = false;   ///< The caller gives it as a tensor with no dimensions.
};

struct Range {
  std::int64_t least = INT64_MIN;
  std::int64_t most = INT64_MAX;
};

/// As in "float32 [s0, 3]".
std::string describe(DType dtype, const std::vector<Size>& sizes);

struct Signature {
  std::vector<Input> inputs;
  std::map<std::string, Range, std::less<>> ranges;  ///< Of the variables in the inputs' sizes.
  std::vector<Expression> guards;  ///< What PyTorch relied on when it traced the model.

  /// Throws an error that names the input, unless the model can take these.
  void check(const std::vector<AnyTensor>& given) const;

  /// These have a line for each input, and for each range and guard.
  std::string inputs_str() const;
  std::string conditions_str() const;
};

/// The variable by which a guard refers to a size of an input.
inline std::string size_variable(std::string_view input, std::int64_t dim) {
  return fmt::format("{}.size({})", input, dim);
}

}  // namespace devsel::detail::graph

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/signature-inl.hpp>
#endif
