#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/graph/aten/layers.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/attention/attention.hpp>
#include <devsel/ops/einsum/einsum.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/matmul/named_products.hpp>
#include <devsel/ops/normalization/normalization.hpp>

namespace devsel::detail::graph::aten {

template <class T>
Tensor<T> plus_product(In<T> x, In<T> product, double beta, double alpha) {
  const Tensor<T> term = alpha == 1 ? product : product * alpha;
  if (beta == 0) return term;
  return term + (beta == 1 ? x : x * beta);
}

/// Multiplies each run of rows by its own matrix, as a mixture of experts does. Any rows after the
/// last of `ends` give zeros.
template <class T>
Tensor<T> grouped_product(In<T> x, In<T> matrices, In<Int> ends) {
  std::vector<Tensor<T>> parts;
  Int start = 0;
  for (const Int end : ends.to_vector()) {
    check_at_least("grouped_mm", "an offset", end, start);
    parts.push_back(mm(x.narrow(0, start, end - start), matrices[parts.size()]));
    start = end;
  }
  parts.push_back(zeros<T>({x.size(0) - start, matrices.size(2)}, x.device()));
  return cat(parts);
}

/// The sum over `summed` of the product of three tensors, once each has its new dimensions.
template <class T>
Tensor<T> trilinear(const std::vector<Tensor<T>>& factors, const std::vector<Shape>& new_dims,
                    const Shape& summed) {
  const auto letters_except = [rank = factors[0].dim() + new_dims[0].dim()](const Shape& absent) {
    std::string letters;
    for (int d = 0; d < rank; ++d) {
      if (std::ranges::find(absent, d) == absent.end()) letters += static_cast<char>('a' + d);
    }
    return letters;
  };
  return einsum(
      fmt::format("{},{},{}->{}", letters_except(new_dims[0]), letters_except(new_dims[1]),
                  letters_except(new_dims[2]), letters_except(summed)),
      factors);
}

DEVSEL_INLINE void add_products(Table& table) {
  constexpr auto product = []<class T>(In<T> a, In<T> b) { return matmul(a, b); };
  table.add<NumberTypes>("matmul|linalg_matmul(self, other)", product);
  table.add<NumberTypes>("mm|bmm(self, mat2)", product);
  table.add<NumberTypes>("mv(self, vec)", product);
  table.add<NumberTypes>("dot(self, tensor)", product);
  table.add<NumberTypes>("outer|ger(self, vec2)",
                         []<class T>(In<T> a, In<T> b) { return outer(a, b); });
  table.add("linear(input, weight, bias=None)",
            []<class T>(In<T> x, In<T> weight, In<T> bias) { return linear(x, weight, bias); });

  table.add("addmm(self, mat1, mat2, beta=1, alpha=1)",
            []<class T>(In<T> x, In<T> a, In<T> b, double beta, double alpha) {
              const bool is_bias = beta == 1 && alpha == 1 && x.shape() == Shape{b.size(1)};
              return is_bias ? linear(a, b.t(), x) : plus_product(x, mm(a, b), beta, alpha);
            });
  table.add("baddbmm(self, batch1, batch2, beta=1, alpha=1)",
            []<class T>(In<T> x, In<T> a, In<T> b, double beta, double alpha) {
              return plus_product(x, bmm(a, b), beta, alpha);
            });
  table.add("bilinear(input1, input2, weight, bias=None)",
            []<class T>(In<T> a, In<T> b, In<T> weight, In<T> bias) {
              const Tensor<T> y = einsum("...i,oij,...j->...o", a, weight, b);
              return bias.defined() ? y + bias : y;
            });
  table.add("_trilinear(i1, i2, i3, expand1, expand2, expand3, sumdim, unroll_dim=1)",
            []<class T>(In<T> a, In<T> b, In<T> c, const Shape& for_a, const Shape& for_b,
                        const Shape& for_c, const Shape& summed, Int /*loop_order*/) {
              return trilinear<T>({a, b, c}, {for_a, for_b, for_c}, summed);
            });
  constexpr auto grouped = []<class T>(In<T> x, In<T> matrices, In<Int> ends) {
    return grouped_product(x, matrices, ends);
  };
  table.add("transformers.grouped_mm_fallback.default(input, weight, offs)", grouped);
  table.add("_grouped_mm(self, mat2, offs)", grouped);
  table.add<NumberTypes>(
      "einsum(equation, tensors, path=None)",
      []<class T>(const std::string& equation, const std::vector<Tensor<T>>& operands,
                  const Value& /*order*/) { return einsum(equation, operands); });

  table.add(
      "scaled_dot_product_attention(query, key, value, attn_mask=None, dropout_p=0, "
      "is_causal=False, scale=None, enable_gqa=False)",
      []<class T>(In<T> query, In<T> key, In<T> value, Any mask, double dropout_p, bool is_causal,
                  std::optional<double> scale, bool enable_gqa) {
        const bool is_added = mask.defined() && mask.dtype() != DType::boolean;
        return scaled_dot_product_attention(
            query, key, value,
            {is_added ? mask.to<T>() : mask, dropout_p, is_causal, scale, enable_gqa});
      });
}

DEVSEL_INLINE void add_batch_norms(Table& table) {
  table.add(
      "batch_norm|native_batch_norm|_native_batch_norm_legit|_native_batch_norm_legit_no_training("
      "input, weight, bias, running_mean=None, running_var=None, training=False, momentum, eps)",
      []<class T>(In<T> x, In<T> weight, In<T> bias, In<T> mean, In<T> variance, bool training,
                  double momentum, double eps) {
        return batch_norm(x, mean, variance, weight, bias, training, momentum, eps);
      });

  // Its last two results are the new running statistics.
  table.add(
      "_native_batch_norm_legit_functional(input, weight, bias, running_mean, running_var, "
      "training, momentum, eps)",
      []<class T>(In<T> x, In<T> weight, In<T> bias, In<T> old_mean, In<T> old_variance,
                  bool training, double momentum, double eps) {
        const Tensor<T> mean = old_mean.clone();
        const Tensor<T> variance = old_variance.clone();
        const Tensor<T> y = batch_norm(x, mean, variance, weight, bias, training, momentum, eps);
        return std::vector<Tensor<T>>{y, {}, {}, mean, variance};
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
      []<class T>(In<T> x, const Shape& shape, In<T> weight, In<T> bias, double eps) {
        return layer_norm(x, shape, weight, bias, eps);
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
                        Int groups, double eps) {
              return group_norm(x.reshape({batch, channels, area}), groups, weight, bias, eps)
                  .view(x.shape());
            });
}

}  // namespace devsel::detail::graph::aten
