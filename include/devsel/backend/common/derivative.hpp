#pragma once

#include <concepts>
#include <type_traits>

#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/op_list.hpp>

// A function of one variable gives its derivative as `gradient(grad, x)` if it inherits FromInput,
// or as `gradient(grad, y)` if it inherits FromOutput. Only that one tensor is kept for backward.

namespace devsel::detail {

struct FromInput {};
struct FromOutput {};

/// Marks a function whose derivative is zero wherever it is defined.
struct PiecewiseConstant {};

template <class Function>
concept HasGradient =
    std::derived_from<Function, FromInput> || std::derived_from<Function, FromOutput>;

/// A gradient from the input is taken to call libm where its function does.
template <class Function>
struct GradientLoop {};

template <std::derived_from<FromInput> Function>
  requires requires { typename Function::NotVectorizedFor; }
struct GradientLoop<Function> {
  using NotVectorizedFor = typename Function::NotVectorizedFor;
};

/// The functor for a function's backward pass.
template <class Function>
struct GradientOf : GradientLoop<Function> {
  Function function;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T grad, T kept) const {
    return function.gradient(grad, kept);
  }
};

template <class Function>
using GradientOps =
    std::conditional_t<HasGradient<Function>, FunctorOps<Map, GradientOf<Function>>, TypeList<>>;

/// The forward and backward ops of each function.
template <class... Functions>
using UnaryOps = Concat<FunctorOps<Map, Functions...>, GradientOps<Functions>...>;

}  // namespace devsel::detail
