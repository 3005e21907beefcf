#pragma once

// What a node's metadata says about the Python that made it.

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include <devsel/graph/pt2/fields.hpp>

namespace devsel::detail::graph::pt2 {

inline std::string_view metadata_of(const Json& node, std::string_view key) {
  const Json* metadata = node.find("metadata");
  const Json* value = metadata != nullptr ? metadata->find(key) : nullptr;
  return value != nullptr ? value->text() : std::string_view{};
}

/// The innermost frame of a node's stack that is not in PyTorch itself, as "file:line: code".
inline std::string source_of(const Json& node) {
  std::string chosen;
  io::Scanner text{metadata_of(node, "stack_trace")};
  const auto until = [&](std::string_view end) {
    const std::string_view before = text.take_bytes(text.rest().find(end));
    text.take(end);
    return before;
  };
  for (until("File \""); !text.rest().empty(); until("File \"")) {
    const std::string_view file = until("\", line ");
    const std::string_view line = text.take_digits();
    until("\n");
    const std::string_view code = text.next_is("File \"") ? "" : until("\n");

    const bool is_pytorch = file.starts_with("torch/") || io::contains(file, "/torch/") ||
                            io::contains(file, "\\torch\\") || file.starts_with("<eval_with_key>");
    if (chosen.empty() || !is_pytorch) chosen = fmt::format("{}:{}: {}", file, line, code);
  }
  return printable(chosen);
}

/// Stochastic depth, and some dropout once it is decomposed, are ordinary random ops. Only the
/// names in Python tell them from a model that samples in evaluation too.
inline bool draws_a_dropout_mask(const Json& node) {
  const auto has = [](std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return io::contains(text, word); });
  };
  return has(node["target"].text(), {"aten.bernoulli", "aten.rand.", "aten.rand_like."}) &&
         (has(metadata_of(node, "torch_fn"), {"dropout"}) ||
          has(metadata_of(node, "nn_module_stack"), {"Dropout", "DropPath", "StochasticDepth"}) ||
          has(metadata_of(node, "stack_trace"), {"drop_path(", "stochastic_depth("}));
}

}  // namespace devsel::detail::graph::pt2
