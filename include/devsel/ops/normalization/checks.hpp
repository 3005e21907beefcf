#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/autograd/in_place.hpp>
#include <devsel/core/option_checks.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel::detail {

/// Checks an operand's shape, and that it is on the device of `x`, unless it is undefined.
template <class T>
void check_optional_operand(const char* op, const char* name, const Tensor<T>& operand,
                            const Shape& expected, const Tensor<T>& x) {
  if (!operand.defined()) return;
  check_same_device(op, x.device(), operand.device());
  if (operand.shape() == expected) return;
  fail<ShapeError>("{}: {} has shape {}, but an input of shape {} needs {}", op, name,
                   operand.shape(), x.shape(), expected);
}

/// For a normalisation with a weight and a bias for each channel.
template <class T>
void check_channel_operands(const char* op, const Tensor<T>& x, const Tensor<T>& weight,
                            const Tensor<T>& bias, double eps) {
  check_finite_not_negative(op, "eps", eps);
  if (x.dim() < 2) {
    fail<ShapeError>("{}: expected an input of shape [N, C, ...], but got {}", op, x.shape());
  }
  check_optional_operand(op, "weight", weight, {x.size(1)}, x);
  check_optional_operand(op, "bias", bias, {x.size(1)}, x);
}

/// For a normalisation over the last dimensions.
template <class T>
void check_row_operands(const char* op, const Tensor<T>& x, const Shape& normalized_shape,
                        const Tensor<T>& weight, const Tensor<T>& bias, double eps) {
  check_finite_not_negative(op, "eps", eps);
  const Shape shape = x.shape();
  const int leading = shape.dim() - normalized_shape.dim();
  if (normalized_shape.empty()) fail<ShapeError>("{}: normalized_shape is empty", op);
  if (leading < 0 || !std::equal(shape.begin() + leading, shape.end(), normalized_shape.begin())) {
    fail<ShapeError>("{}: an input of shape {} does not end in normalized_shape {}", op, shape,
                     normalized_shape);
  }
  check_optional_operand(op, "weight", weight, normalized_shape, x);
  check_optional_operand(op, "bias", bias, normalized_shape, x);
}

/// `measures` says whether the input's own statistics are used, and `option` is its name in the op.
template <class T>
void check_running_moments(const char* op, const Tensor<T>& x, const Tensor<T>& mean,
                           const Tensor<T>& variance, const char* option, bool measures) {
  if (mean.defined() != variance.defined()) {
    fail<Error>("{}: give both running_mean and running_var, or neither", op);
  }
  if (!mean.defined() && !measures) {
    fail<Error>("{}: running_mean and running_var are needed unless {} is true", op, option);
  }
  if (needs_gradient(mean, variance)) {
    fail<Error>("{}: running_mean and running_var have no gradient; detach() them", op);
  }
  check_optional_operand(op, "running_mean", mean, {x.size(1)}, x);
  check_optional_operand(op, "running_var", variance, {x.size(1)}, x);

  if (!mean.defined() || !measures) return;
  check_writable(op, handle_of(mean));
  check_writable(op, handle_of(variance));
}

}  // namespace devsel::detail
