#pragma once

#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/normalization/cpu.hpp>
#include <devsel/ops/normalization/kernel.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// The running mean and variance, contiguous. They are undefined if there are none.
template <class T>
struct RunningMoments {
  Tensor<T> means = {};
  Tensor<T> variances = {};
  bool is_training = true;  ///< Training updates them, and evaluation uses them.
  double momentum = 0;
};

/// One batch or layer normalisation, which keeps what its gradients need.
template <class Weights, class T>
class Normalization {
 public:
  Normalization(const char* op, const Tensor<T>& x, GroupLayout groups, const Tensor<T>& weight)
      : op_{op},
        groups_{groups},
        x_{as_contiguous(op, x)},
        weight_{per_weight(weight, 1)},
        means_{allocate<double>(op, {groups.count}, x.device())},
        scales_{allocate<double>(op, {groups.count}, x.device())} {}

  /// Records no gradient.
  Tensor<T> forward(const Tensor<T>& bias, double eps, const RunningMoments<T>& running) {
    Tensor<T> out = allocate<T>(op_, x_->shape(), device());
    if (out.numel() == 0) return out;

    moments_were_measured_ = running.is_training;
    const Tensor<T> offsets = per_weight(bias, 0);
    Launch launch{op_, device()};
    Normalize<Weights, T> kernel{.groups = groups_,
                                 .out = launch.write(out),
                                 .used = {launch.write(means_), launch.write(scales_)},
                                 .in = launch.read(*x_),
                                 .weight = launch.read(*weight_),
                                 .bias = launch.read(offsets),
                                 .given = {},
                                 .running = {},
                                 .momentum = running.momentum,
                                 .eps = eps};
    if (running.is_training) {
      kernel.running = {launch.write(running.means), launch.write(running.variances)};
    } else {
      kernel.given = {launch.read(running.means), launch.read(running.variances)};
    }
    launch.run(kernel);
    return out;
  }

  Tensor<T> input_gradient(const Tensor<T>& grad) const {
    const Tensor<T> incoming = as_contiguous(op_, grad);
    Tensor<T> out = allocate<T>(op_, grad.shape(), device());

    Launch launch{op_, device()};
    launch.run(NormalizeInputGradient<Weights, T>{groups_, launch.write(out), launch.read(incoming),
                                                  launch.read(*x_), launch.read(*weight_),
                                                  standardization(launch), moments_were_measured_});
    return out;
  }

  Tensor<T> weight_gradient(const Tensor<T>& grad) const {
    const Tensor<T> incoming = as_contiguous(op_, grad);
    Tensor<T> out = allocate<T>(op_, weight_->shape(), device());

    Launch launch{op_, device()};
    launch.run(NormalizeWeightGradient<Weights, T>{Weights::by_weight(groups_), launch.write(out),
                                                   launch.read(incoming), launch.read(*x_),
                                                   standardization(launch)});
    return out;
  }

 private:
  Device device() const { return x_->device(); }

  /// A missing weight or bias becomes a tensor filled with `neutral`, which keeps a branch out of
  /// the kernels' loops.
  Tensor<T> per_weight(const Tensor<T>& values, T neutral) const {
    if (values.defined()) return as_contiguous(op_, values);
    return filled<T>(op_, {Weights::by_weight(groups_).count}, neutral, device());
  }

  Standardization<const double> standardization(Launch& launch) const {
    return {launch.read(means_), launch.read(scales_)};
  }

  const char* op_;
  GroupLayout groups_;
  Saved<T> x_;
  Saved<T> weight_;
  Tensor<double> means_;
  Tensor<double> scales_;
  bool moments_were_measured_ = true;
};

}  // namespace devsel::detail
