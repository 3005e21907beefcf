#pragma once

#include <string>
#include <utility>

#include <devsel/nn/module/members.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::nn {

DEVSEL_INLINE void Members::parameter(std::string name, AnyTensor tensor) {
  if (!tensor.defined()) return;
  if (!tensor.is_leaf()) {
    detail::fail<Error>(
        "parameter \"{}\" is computed from another; to tie two, assign the tensor "
        "itself, and take any view of it in forward()",
        name);
  }
  const bool is_new = !tensor.requires_grad() && !handle_of(tensor)->was_frozen;
  if (is_new && is_floating_point(tensor.dtype())) tensor.requires_grad_();
  external(tensor);
  parameters_.emplace_back(std::move(name), std::move(tensor));
}

DEVSEL_INLINE void Members::buffer(std::string name, AnyTensor tensor, BufferOptions options) {
  if (!tensor.defined()) return;

  external(tensor);
  if (!options.persistent) unsaved_buffers_.push_back(name);
  buffers_.emplace_back(std::move(name), std::move(tensor));
}

DEVSEL_INLINE void Members::converted(std::string name, Converter converter) {
  converters_.emplace_back(std::move(name), converter);
}

DEVSEL_INLINE void Members::child(std::string name, ModuleBase& module) {
  external(module);
  children_.emplace_back(std::move(name), &module);
}

DEVSEL_INLINE void Members::external(const AnyTensor& tensor) {
  // Written only once, since other threads may be running the module.
  if (tensor.defined() && !handle_of(tensor)->is_listed) handle_of(tensor)->is_listed = true;
}

}  // namespace devsel::nn
