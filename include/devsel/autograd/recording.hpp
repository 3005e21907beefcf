#pragma once

#include <vector>

#include <devsel/autograd/graph.hpp>

namespace devsel::detail {

/// Builds the autograd node for one op.
class Recording {
 public:
  Recording() = default;
  DEVSEL_NOINLINE ~Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  /// Adds an input with its gradient rule. If the input needs no gradient, the rule is dropped,
  /// along with the tensors that it saved.
  void add(const Handle& input, Rule&& rule);

  /// Makes `op` the grad_fn of `out`, which must not be a view.
  void finish(const char* op, TensorState& out);

  /// Records an op whose one rule takes the gradients of all its `outputs`, and gives those of all
  /// its `inputs`. Null inputs are allowed.
  static void record_jointly(const char* op, const std::vector<Handle>& outputs,
                             const std::vector<Handle>& inputs, Rule&& rule);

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

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/autograd/recording-inl.hpp>
#endif
