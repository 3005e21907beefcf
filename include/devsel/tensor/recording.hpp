#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <devsel/tensor/graph.hpp>
#include <devsel/tensor/view_gradient.hpp>

namespace devsel::detail {

/// Builds the node for one op.
class Recording {
 public:
  Recording() = default;
  DEVSEL_NOINLINE ~Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  /// Drops the rule, and what it saved, if the input needs no gradient.
  DEVSEL_NOINLINE void add(const Handle& input, Rule&& rule) {
    if (is_recorded(input)) branches_.push_back({edge_to(input), std::move(rule)});
  }

  /// Makes `op` the origin of `out`, which must not be a view.
  DEVSEL_NOINLINE void finish(const char* op, TensorState& out) {
    if (!branches_.empty()) out.node = std::make_shared<Node>(op, std::move(branches_));
  }

 private:
  std::vector<Branch> branches_;
};

/// Records an op with one input.
template <class Function>
void record_one(const char* op, TensorState& out, const Handle& input, Function rule) {
  if (!is_recorded(input)) return;
  Recording recording;
  recording.add(input, Rule{rule});
  recording.finish(op, out);
}

}  // namespace devsel::detail
