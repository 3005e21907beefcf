#pragma once

#include <concepts>

#include <devsel/autograd/widening.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

/// How the per-element losses are combined. Only kl_div takes `batchmean`.
enum class Reduction { none, mean, sum, batchmean };

struct LossOptions {
  Reduction reduction = Reduction::mean;
};

namespace detail {

// An option that needs kernels of its own carries a pointer to the function that runs them. The
// pointer is taken where the option is given a value, so a program that never sets the option does
// not compile those kernels. `Loss` has a `name`, an `Options` type and a function template `run`.

template <class Loss>
using LossFunction = AnyTensor (*)(const AnyTensor& input, const AnyTensor& target,
                                   const typename Loss::Options& options);

[[noreturn]] inline void reject_weight_type(const char* op, DType input) {
  fail<Error>("{}: the weights must be {}, as the input is; convert them with .to<T>()", op, input);
}

/// The weights for a loss that computes in T. A half-precision loss computes in float, and takes
/// weights of either type.
template <class T>
Tensor<T> weights_as(const char* op, const AnyTensor& weight) {
  if (compute_dtype(weight.dtype()) != dtype_of<T>) reject_weight_type(op, dtype_of<T>);
  return Tensor<T>{widened_with_gradient(handle_of(weight))};
}

template <class Loss, class Types>
AnyTensor run_loss(const AnyTensor& input, const AnyTensor& target,
                   const typename Loss::Options& options) {
  AnyTensor out;
  Types::for_each([&]<class T>() {
    if (input.dtype() == dtype_of<T>) out = Loss::run(input.as<T>(), target, options);
  });
  if (!out.defined()) reject_weight_type(Loss::name, input.dtype());
  return out;
}

/// A tensor of weights, which is undefined by default.
template <class Loss>
struct WeightOption : AnyTensor {
  WeightOption() = default;

  template <FloatingPoint T>
  WeightOption(const Tensor<T>& weight)
      : AnyTensor{weight}, loss{&run_loss<Loss, TypeList<compute_t<T>>>} {}

  template <std::same_as<AnyTensor> X>
  WeightOption(const X& weight) : AnyTensor{weight}, loss{&run_loss<Loss, ComputeFloats>} {}

  LossFunction<Loss> loss = nullptr;
};

/// A number, which is 0 by default.
template <class Loss>
struct NumberOption {
  NumberOption() = default;

  template <Arithmetic X>
  NumberOption(X number)
      : value{static_cast<double>(number)}, loss{&run_loss<Loss, ComputeFloats>} {}

  operator double() const { return value; }

  double value = 0;
  LossFunction<Loss> loss = nullptr;
};

}  // namespace detail
}  // namespace devsel
