#pragma once

// Rows of an op table for a layer with weights. update_references.py has the twins of these steps.

#include <cstddef>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test {

/// Sets each parameter to numbers that depend on its place and its name, so a row checks those too.
template <class Layer>
Layer filled(Layer layer, Device where) {
  StateDict state;
  for (const auto& [name, parameter] : layer.named_parameters()) {
    const std::size_t phase = std::accumulate(name.begin(), name.end(), state.size());
    state.set(name, (sin((arange<double>(parameter.numel(), "cpu") * 0.7) + phase) * 0.4)
                        .view(parameter.shape()));
  }
  layer.load_state_dict(state);
  return std::move(layer).to(where);
}

/// Adds two rows: for `call(layer, in)` with its inputs' gradients, and for the weights' gradients.
/// `make<T>()` builds the layer. In Python, `call` is an expression in which the layer is `m`.
template <class Make, class Call>
void add_layer(OpTable& table, const std::string& python_layer, Make make,
               const std::string& python_call, const std::vector<Case>& cases, Call call) {
  const std::string python =
      fmt::format("(torch.nn.{}, a.dtype, lambda m: {})", python_layer, python_call);
  table.add<Floats>("layer_output" + python, cases, [=]<class T>(const Inputs<T>& in) {
    return call(filled(make.template operator()<T>(), in.a.device()), in);
  });
  table.add<detail::TypeList<double>>(
      "weight_gradients" + python, cases, [=]<class T>(const Inputs<T>& in) {
        const auto layer = filled(make.template operator()<T>(), in.a.device());
        std::vector<Tensor<T>> grads;
        for (const AnyTensor& grad : autograd::grad(sum(sin(call(layer, in))), layer.parameters()))
          grads.push_back(grad.as<T>().flatten());
        return cat(grads);
      });
}

}  // namespace devsel::test
