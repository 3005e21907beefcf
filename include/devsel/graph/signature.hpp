#pragma once

// What a model takes from its caller, and the sizes for which its graph is right.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/expression.hpp>

namespace devsel::detail::graph {

struct Input {
  std::string name;
  DType dtype;
  std::vector<Expression> sizes;
  bool is_number = false;  ///< The caller gives it as a tensor of one element.
};

struct Range {
  std::int64_t least = 0;
  std::int64_t most = INT64_MAX;
};

/// A condition on which PyTorch relied when it traced the model.
struct Guard {
  Expression condition;
  std::string text;
};

struct Signature {
  std::vector<Input> inputs;
  std::map<std::string, Range, std::less<>> ranges;  ///< Of the variables in the inputs' sizes.
  std::vector<Guard> guards;

  /// Throws an error that names the input, unless the model can take these.
  void check(const std::vector<AnyTensor>& given) const;

  /// As in "x: float32 [s0, 3]", with a line for each input and each range.
  std::string str() const;
};

/// The variable by which a guard refers to a size of an input.
inline std::string size_variable(std::string_view input, std::int64_t dim) {
  return fmt::format("{}.size({})", input, dim);
}

}  // namespace devsel::detail::graph

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/signature-inl.hpp>
#endif
