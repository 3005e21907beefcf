#pragma once

#include <memory>
#include <utility>

#include <devsel/autograd/graph.hpp>
#include <devsel/autograd/recording.hpp>
#include <devsel/autograd/view_gradient.hpp>

namespace devsel::detail {

DEVSEL_NOINLINE DEVSEL_INLINE void Recording::add(const Handle& input, Rule&& rule) {
  if (is_recorded(input)) branches_.push_back({edge_to(input), std::move(rule)});
}

DEVSEL_NOINLINE DEVSEL_INLINE void Recording::finish(const char* op, TensorState& out) {
  if (!branches_.empty()) out.node = std::make_shared<Node>(op, std::move(branches_));
}

}  // namespace devsel::detail
