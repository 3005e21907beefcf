#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <devsel/autograd/graph.hpp>
#include <devsel/autograd/recording.hpp>
#include <devsel/autograd/view_geometry.hpp>

namespace devsel::detail {

DEVSEL_NOINLINE DEVSEL_INLINE void Recording::add(const Handle& input, Rule&& rule) {
  if (!is_recorded(input)) return;

  RuleInterceptor::offer(rule);
  branches_.push_back({edge_to(input), std::move(rule)});
}

DEVSEL_NOINLINE DEVSEL_INLINE void Recording::finish(const char* op, TensorState& out) {
  if (branches_.empty()) return;

  const auto before = std::exchange(out.node, std::make_shared<Node>(op, std::move(branches_)));
  out.output = 0;
  if (before != nullptr) out.node->retained = before->retained;
}

DEVSEL_INLINE void Recording::record_jointly(const char* op, const std::vector<Handle>& outputs,
                                             const std::vector<Handle>& inputs, Rule&& rule) {
  std::vector<Branch> branches(inputs.size());
  bool is_needed = false;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!is_recorded(inputs[i])) continue;
    branches[i].edge = edge_to(inputs[i]);
    is_needed = true;
  }
  if (!is_needed) return;

  RuleInterceptor::offer(rule);
  branches.front().rule = std::move(rule);
  const auto node = std::make_shared<Node>(op, std::move(branches));
  node->is_joint = true;
  node->outputs = 0;
  for (const Handle& out : outputs) {
    out->node = node;
    out->output = node->outputs++;
  }
}

}  // namespace devsel::detail
