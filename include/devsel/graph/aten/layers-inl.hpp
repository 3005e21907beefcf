#pragma once

#include <optional>

#include <devsel/graph/aten/layers.hpp>
#include <devsel/graph/aten/products.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/normalization/normalization.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel::detail::graph::aten {

/// The mean and the inverse deviation, which the native forms of each normalisation also return.
/// In PyTorch only those of group_norm have gradients.
template <class T>
Tensors<T> with_statistics(In<T> y, In<T> x, const Dims& dims, bool keepdim, double eps) {
  return {y, mean(x, dims, keepdim), rsqrt(var(x, dims, {0, keepdim}) + eps)};
}

/// PyTorch's are empty unless it is training.
template <class T>
Tensors<T> with_batch_statistics(In<T> y, In<T> x, bool training, double eps, const OpCall& call) {
  if (!wants_other_results(call, 2)) return {y, {}, {}};
  if (!training) return {y, zeros<T>({0}, x.device()), zeros<T>({0}, x.device())};
  return with_statistics(y, x.detach().transpose(0, 1).flatten(1), 1, false, eps);
}

DEVSEL_INLINE void add_batch_norms(Table& table) {
  table.add(
      "batch_norm|native_batch_norm|_native_batch_norm_legit|_native_batch_norm_legit_no_training("
      "input, weight, bias, running_mean=None, running_var=None, training=False, momentum, eps)",
      []<class T>(In<T> x, In<T> weight, In<T> bias, In<T> mean, In<T> variance, bool training,
                  double momentum, double eps, const OpCall& call) {
        const Tensor<T> y = batch_norm(x, mean, variance, weight, bias, training, momentum, eps);
        return with_batch_statistics(y, x, training, eps, call);
      });

  // Its last two results are the new running statistics.
  table.add(
      "_native_batch_norm_legit_functional(input, weight, bias, running_mean, running_var, "
      "training, momentum, eps)",
      []<class T>(In<T> x, In<T> weight, In<T> bias, In<T> old_mean, In<T> old_variance,
                  bool training, double momentum, double eps, const OpCall& call) {
        const Tensor<T> mean = old_mean.clone();
        const Tensor<T> variance = old_variance.clone();
        const Tensor<T> y = batch_norm(x, mean, variance, weight, bias, training, momentum, eps);
        Tensors<T> results = with_batch_statistics(y, x, training, eps, call);
        results.insert(results.end(), {mean, variance});
        return results;
      });

  table.add(
      "instance_norm(input, weight, bias, running_mean, running_var, use_input_stats, momentum, "
      "eps)",
      []<class T>(In<T> x, In<T> weight, In<T> bias, In<T> mean, In<T> variance,
                  bool use_input_stats, double momentum, double eps) {
        return instance_norm(x, mean, variance, weight, bias, use_input_stats, momentum, eps);
      });
}

DEVSEL_INLINE void add_layers(Table& table) {
  add_products(table);
  add_batch_norms(table);

  table.add(
      "layer_norm|native_layer_norm(input, normalized_shape, weight=None, bias=None, eps=1e-5)",
      []<class T>(In<T> x, const Shape& shape, In<T> weight, In<T> bias, double eps,
                  const OpCall& call) {
        const Tensor<T> y = layer_norm(x, shape, weight, bias, eps);
        if (!wants_other_results(call, 2)) return Tensors<T>{y};
        Ints last;
        for (Int d = -shape.dim(); d < 0; ++d) last.push_back(d);
        return with_statistics(y, x.detach(), last, true, eps);
      });
  table.add("rms_norm(input, normalized_shape, weight=None, eps=None)",
            []<class T>(In<T> x, const Shape& shape, In<T> weight, std::optional<double> eps) {
              return rms_norm(x, shape, weight, eps);
            });
  table.add("group_norm(input, num_groups, weight=None, bias=None, eps=1e-5)",
            []<class T>(In<T> x, Int groups, In<T> weight, In<T> bias, double eps) {
              return group_norm(x, groups, weight, bias, eps);
            });
  table.add("native_group_norm(input, weight, bias, N, C, HxW, group, eps)",
            []<class T>(In<T> x, In<T> weight, In<T> bias, Int batch, Int channels, Int area,
                        Int groups, double eps, const OpCall& call) {
              const Tensor<T> y =
                  group_norm(x.reshape({batch, channels, area}), groups, weight, bias, eps)
                      .view(x.shape());
              if (!wants_other_results(call, 2)) return Tensors<T>{y};
              return with_statistics(y, x.reshape({batch, groups, channels / groups * area}), 2,
                                     false, eps);
            });
}

}  // namespace devsel::detail::graph::aten
