#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// A tensor that a gradient rule will need. It keeps the values alive but not their history, and
/// `*saved` throws if they have been changed in place since.
template <Element T>
class Saved {
 public:
  DEVSEL_NOINLINE explicit Saved(const Tensor<T>& tensor) {
    if (!tensor.defined()) return;
    tensor_ = tensor.detach();
    version_ = current_version();
  }

  const Tensor<T>& operator*() const {
    if (tensor_.defined() && current_version() != version_) {
      detail::fail<detail::ChangedInPlace>(
          "a saved tensor of shape {} has been changed in place; change a clone() of it, or call "
          "backward first",
          tensor_.shape());
    }
    return tensor_;
  }

  const Tensor<T>* operator->() const { return &**this; }

 private:
  std::uint64_t current_version() const { return handle_of(tensor_)->storage->version(); }

  Tensor<T> tensor_;
  std::uint64_t version_ = 0;
};

namespace detail {

template <class Operand, class Function>
struct GradientRule {
  const Operand& input;
  Function rule;
};

/// Whether an op on these operands, which may include scalars, must be recorded.
template <class... Operands>
bool records(const Operands&... operands) {
  const auto one = []<class Operand>(const Operand& operand) {
    if constexpr (is_tensor<Operand>) {
      return is_recorded(handle_or_null(operand));
    } else {
      return false;
    }
  };
  return (one(operands) || ...);
}

template <class Out, class Operand, class Function>
void add_branch(Recording& recording, GradientRule<Operand, Function>& gradient) {
  if constexpr (is_tensor<Operand>) {
    recording.add(handle_or_null(gradient.input),
                  Rule{[rule = std::move(gradient.rule)](const Handle& grad) {
                    const Operand result = rule(Tensor<Out>{grad});
                    return handle_of(result);
                  }});
  }
}

/// Records `op` as the maker of `out`, a new tensor and not a view.
template <std::floating_point T, class... Gradients>
void record(const char* op, const Tensor<T>& out, Gradients... gradients) {
  Recording recording;
  (add_branch<T>(recording, gradients), ...);
  recording.finish(op, *handle_of(out));
}

}  // namespace detail

/// Pairs an input with its rule: a function from the output's gradient to this input's.
template <class Operand, class Function>
detail::GradientRule<Operand, Function> wrt(const Operand& input, Function rule) {
  return {input, std::move(rule)};
}

/// `value`, with a gradient of your own in place of the one its ops would give. `name` is a string
/// literal for messages:
///
///   with_gradient("round_ste", round(x), wrt(x, [](const Tensor<float>& grad) { return grad; }))
template <std::floating_point T, class... Gradients>
Tensor<T> with_gradient(const char* name, const Tensor<T>& value, Gradients... gradients) {
  // A copy, so that changing the result in place cannot reach an input behind autograd's back.
  Tensor<T> out = value.detach().clone();
  detail::record(name, out, std::move(gradients)...);
  return out;
}

}  // namespace devsel
