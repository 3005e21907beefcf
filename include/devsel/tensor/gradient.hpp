#pragma once

#include <cstdint>
#include <utility>

#include <devsel/autograd/in_place.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// A tensor saved for the backward pass, as by `ctx.save_for_backward`. It keeps the values alive
/// but not their autograd history, and `*saved` throws if they have been changed in place since.
template <Storable T>
class Saved {
 public:
  DEVSEL_NOINLINE explicit Saved(const Tensor<T>& tensor) {
    if (!tensor.defined()) return;
    tensor_ = tensor.detach();
    version_ = handle_of(tensor_)->storage->version();
  }

  const Tensor<T>& operator*() const {
    if (tensor_.defined()) detail::check_unchanged(*handle_of(tensor_), version_);
    return tensor_;
  }

  const Tensor<T>* operator->() const { return &**this; }

 private:
  Tensor<T> tensor_;
  std::uint64_t version_ = 0;
};

namespace detail {

template <class InputType, class Function>
struct GradientRule {
  const InputType& input;
  Function rule;
};

template <class T>
bool is_recorded(const Tensor<T>& tensor) {
  return is_recorded(handle_or_null(tensor));
}

/// Whether an op on these inputs must be recorded for backward.
template <class... Inputs>
bool needs_gradient(const Inputs&... inputs) {
  return (is_recorded(inputs) || ...);
}

template <class Out, class InputType, class Function>
void add_branch(Recording& recording, GradientRule<InputType, Function>& gradient) {
  if constexpr (is_tensor<InputType>) {
    recording.add(handle_or_null(gradient.input),
                  Rule{[rule = std::move(gradient.rule)](const Handle& grad) {
                    const InputType result = rule(Tensor<Out>{grad});
                    return handle_of(result);
                  }});
  }
}

/// Records `op` as the grad_fn of `out`, which must be a new tensor and not a view.
template <FloatingPoint T, class... Gradients>
void record(const char* op, const Tensor<T>& out, Gradients... gradients) {
  Recording recording;
  (add_branch<T>(recording, gradients), ...);
  recording.finish(op, *handle_of(out));
}

}  // namespace detail

/// Pairs an input with its gradient rule: a function from the output's gradient to this input's.
/// The name stands for "with respect to".
template <class InputType, class Function>
detail::GradientRule<InputType, Function> wrt(const InputType& input, Function rule) {
  return {input, std::move(rule)};
}

/// `value`, with a gradient of your own in place of the one its ops would give. `name` is a string
/// literal for messages:
///
///   with_gradient("round_ste", round(x), wrt(x, [](const Tensor<float>& grad) { return grad; }))
template <FloatingPoint T, class... Gradients>
Tensor<T> with_gradient(const char* name, const Tensor<T>& value, Gradients... gradients) {
  // Cloned, so that changing the result in place cannot change an input without autograd knowing.
  Tensor<T> out = value.detach().clone();
  detail::record(name, out, std::move(gradients)...);
  return out;
}

}  // namespace devsel
