#pragma once

#include <functional>
#include <vector>

#include <devsel/tensor/tensor.hpp>

namespace devsel::detail::freezing {

using Tensors = std::vector<AnyTensor>;

/// A model, with its arguments and its results flattened.
using Forward = std::function<Tensors(const Tensors&)>;

}  // namespace devsel::detail::freezing
