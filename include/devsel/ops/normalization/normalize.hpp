#pragma once

#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/normalization/cpu.hpp>
#include <devsel/ops/normalization/kernel.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// A running mean and variance for each group, contiguous. They are undefined if there are none.
template <class T>
struct RunningMoments {
  Tensor<T> means = {};
  Tensor<T> variances = {};
  bool is_training = true;  ///< Training updates them, and evaluation uses them.
  double momentum = 0;
};

struct NormalizationPlan {
  const char* op;
  GroupLayout groups;
  Shape weights;  ///< The shape that the kernels need, which the weight and the bias broadcast to.
  double eps;
  bool centers = true;
};

/// One normalisation of any kind. An object keeps what the gradients need, and is their rule.
template <class Weights, class T>
class Normalization {
 public:
  static Tensor<T> run(const NormalizationPlan& plan, const Tensor<T>& x, const Tensor<T>& weight,
                       const Tensor<T>& bias, const RunningMoments<T>& running = {}) {
    Normalization kept{plan, x, weight, running.is_training};
    Tensor<T> out = kept.forward(kept.per_weight(bias, 0), running);

    kept.for_input_ = needs_gradient(x);
    kept.for_parameters_ = needs_gradient(weight, bias);
    if (kept.for_input_ || kept.for_parameters_) {
      Recording::record_jointly(plan.op, std::vector{handle_of(out)},
                                {handle_of(x), handle_or_null(weight), handle_or_null(bias)},
                                Rule{kept});
    }
    return out;
  }

  /// Gives the gradients of the input, the weight and the bias.
  void operator()(const Handle* grad, Handle* results) const {
    const Tensor<T> incoming = as_contiguous(plan_.op, Tensor<T>{*grad});
    const Tensor<T> of_input =
        for_input_ ? allocate<T>(plan_.op, x_->shape(), device()) : Tensor<T>{};
    const Tensor<T> of_weight = parameter_gradient();
    const Tensor<T> of_bias = parameter_gradient();

    if (incoming.numel() > 0) {
      Launch launch{plan_.op, device()};
      launch.run(NormalizeBackward<Weights, T>{.groups = plan_.groups,
                                               .out = launch.write(of_input),
                                               .weight_gradient = launch.write(of_weight),
                                               .bias_gradient = launch.write(of_bias),
                                               .grad = launch.read(incoming),
                                               .in = launch.read(*x_),
                                               .weight = launch.read(*weight_),
                                               .used = {launch.read(used_), plan_.groups.count},
                                               .moments_were_measured = measures_,
                                               .centers = plan_.centers});
    }
    results[0] = handle_or_null(of_input);
    results[1] = handle_or_null(of_weight);
    results[2] = handle_or_null(of_bias);
  }

 private:
  Normalization(const NormalizationPlan& plan, const Tensor<T>& x, const Tensor<T>& weight,
                bool measures)
      : plan_{plan},
        x_{as_contiguous(plan.op, x)},
        weight_{per_weight(weight, 1)},
        used_{allocate<T>(plan.op, {Standardizers<T>::fields, plan.groups.count}, x.device())},
        measures_{measures} {}

  Tensor<T> forward(const Tensor<T>& bias, const RunningMoments<T>& running) const {
    Tensor<T> out = allocate<T>(plan_.op, x_->shape(), device());
    if (out.numel() == 0) return out;

    Launch launch{plan_.op, device()};
    Normalize<Weights, T> kernel{.groups = plan_.groups,
                                 .out = launch.write(out),
                                 .used = {launch.write(used_), plan_.groups.count},
                                 .in = launch.read(*x_),
                                 .weight = launch.read(*weight_),
                                 .bias = launch.read(bias),
                                 .given = {},
                                 .running = {},
                                 .momentum = running.momentum,
                                 .eps = plan_.eps,
                                 .centers = plan_.centers};
    if (measures_) {
      kernel.running = {launch.write(running.means), launch.write(running.variances)};
    } else {
      kernel.given = {launch.read(running.means), launch.read(running.variances)};
    }
    launch.run(kernel);
    return out;
  }

  Device device() const { return x_->device(); }

  /// A missing weight or bias becomes a tensor filled with `neutral`, which keeps a branch out of
  /// the kernels' loops.
  Tensor<T> per_weight(const Tensor<T>& values, T neutral) const {
    if (!values.defined()) return filled<T>(plan_.op, plan_.weights, neutral, device());
    const bool fits = values.shape() == plan_.weights;
    return as_contiguous(plan_.op, fits ? values : values.detach().expand(plan_.weights));
  }

  /// No kernel runs for an empty input, so then it starts as zeros.
  Tensor<T> parameter_gradient() const {
    if (!for_parameters_) return {};
    if (x_->numel() == 0) return filled<T>(plan_.op, plan_.weights, 0, device());
    return allocate<T>(plan_.op, plan_.weights, device());
  }

  NormalizationPlan plan_;
  Saved<T> x_;
  Saved<T> weight_;
  Tensor<T> used_;
  bool measures_;
  bool for_input_ = false;
  bool for_parameters_ = false;
};

}  // namespace devsel::detail
