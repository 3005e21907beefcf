#pragma once

// torch.autograd: gradients that are returned, and custom ones of ops with several results.

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/autograd/request.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {
namespace detail {

template <class Tensors>
std::vector<Handle> handles_of(const Tensors& tensors) {
  std::vector<Handle> handles;
  handles.reserve(tensors.size());
  for (const auto& tensor : tensors) handles.push_back(handle_of(tensor));
  return handles;
}

/// Takes one tensor, or a list of them.
struct TensorArguments : std::vector<AnyTensor> {
  TensorArguments() = default;
  TensorArguments(std::initializer_list<AnyTensor> tensors) : vector(tensors) {}

  template <class X>
  TensorArguments(const std::vector<X>& tensors) : vector(tensors.begin(), tensors.end()) {}

  template <std::convertible_to<AnyTensor> X>
  TensorArguments(const X& tensor) : vector(1, tensor) {}
};

}  // namespace detail

namespace autograd {

struct GradOptions {
  detail::TensorArguments grad_outputs =
      {};  ///< One for each output, unless they all have one element.
  bool retain_graph = false;
  bool allow_unused = false;  ///< Gives an undefined tensor, and no error, for an unused input.
};

/// The gradients of the sum of `outputs` with respect to `inputs`, which need not be leaves. It
/// changes no tensor's grad(). The results have the type of the inputs: Tensor<T> or AnyTensor.
template <class X>
std::vector<X> grad(const detail::TensorArguments& outputs, const std::vector<X>& inputs,
                    const GradOptions& options = {}) {
  if (!options.grad_outputs.empty() && options.grad_outputs.size() != outputs.size()) {
    detail::fail<Error>("grad: there are {} outputs, but {} grad_outputs", outputs.size(),
                        options.grad_outputs.size());
  }
  std::vector<detail::Handle> starts(outputs.size());
  for (std::size_t i = 0; i < options.grad_outputs.size(); ++i)
    starts[i] = handle_or_null(options.grad_outputs[i]);

  std::vector<X> results;
  for (detail::Handle& result : detail::requested_gradients(
           detail::handles_of(outputs), starts, detail::handles_of(inputs), options.retain_graph)) {
    if (result == nullptr && !options.allow_unused) {
      detail::fail<Error>(
          "grad: the outputs do not depend on input {}; set allow_unused if that is expected",
          results.size());
    }
    results.emplace_back(std::move(result));
  }
  return results;
}

template <class X>
std::vector<X> grad(const detail::TensorArguments& outputs, std::initializer_list<X> inputs,
                    const GradOptions& options = {}) {
  return grad(outputs, std::vector<X>(inputs), options);
}

template <class T>
std::vector<Tensor<T>> grad(const detail::TensorArguments& outputs, const Tensor<T>& input,
                            const GradOptions& options = {}) {
  return grad(outputs, {input}, options);
}

}  // namespace autograd

/// `values`, with a gradient of your own. `rule` takes a std::vector with a gradient for each
/// value, which is zeros for an unused one. It returns one for each input, or {} where there is
/// none.
template <FloatingPoint T, class Rule>
std::vector<Tensor<T>> with_gradient(const char* name, std::vector<Tensor<T>> values,
                                     const std::type_identity_t<std::vector<Tensor<T>>>& inputs,
                                     Rule rule) {
  std::vector<std::pair<Shape, Device>> forms;
  for (Tensor<T>& value : values) {
    value = value.detach().clone();
    forms.emplace_back(value.shape(), value.device());
  }

  const auto adapted = [name, forms, count = inputs.size(), rule = std::move(rule)](
                           const detail::Handle* grads, detail::Handle* results) {
    std::vector<Tensor<T>> given;
    for (const auto& [shape, device] : forms) {
      const detail::Handle& grad = grads[given.size()];
      given.push_back(grad ? Tensor<T>{grad} : detail::allocate<T>(name, shape, device).zero_());
    }

    const std::vector<Tensor<T>> found = rule(given);
    if (found.size() != count)
      detail::fail<Error>("backward of {}: the rule gave {} gradients for {} inputs", name,
                          found.size(), count);
    for (std::size_t i = 0; i < count; ++i) results[i] = handle_or_null(found[i]);
  };
  detail::Recording::record_jointly(name, detail::handles_of(values), detail::handles_of(inputs),
                                    detail::Rule{adapted});
  return values;
}

template <FloatingPoint T, class Rule>
std::vector<Tensor<T>> with_gradient(const char* name, std::initializer_list<Tensor<T>> values,
                                     const std::type_identity_t<std::vector<Tensor<T>>>& inputs,
                                     Rule rule) {
  return with_gradient(name, std::vector<Tensor<T>>(values), inputs, std::move(rule));
}

}  // namespace devsel
