#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/init.hpp>
#include <devsel/nn/layers/linear.hpp>
#include <devsel/nn/layers/multihead_masks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/ops/join/join.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel::nn {

struct MultiheadAttentionOptions {
  double dropout = 0;
  bool bias = true;
  std::optional<std::int64_t> kdim = {};  ///< The keys' features. By default, embed_dim.
  std::optional<std::int64_t> vdim = {};
  bool batch_first = false;
};

/// Takes [steps, batch, features], [batch, steps, features] with `batch_first`, or [steps,
/// features]: `auto [output, weights] = attention(query, key, value, {.need_weights = false})`.
template <FloatingPoint T = float>
struct MultiheadAttention : Module<MultiheadAttention<T>> {
  std::int64_t embed_dim;
  std::int64_t num_heads;
  MultiheadAttentionOptions options;

  Tensor<T>
      in_proj_weight;  ///< The next three in one, if they have one shape. Otherwise undefined.
  Tensor<T> q_proj_weight;
  Tensor<T> k_proj_weight;
  Tensor<T> v_proj_weight;
  Tensor<T> in_proj_bias;
  Linear<T> out_proj{embed_dim, embed_dim, options.bias};

  MultiheadAttention(detail::Integer features, detail::Integer heads,
                     const MultiheadAttentionOptions& settings = {})
      : embed_dim{features}, num_heads{heads}, options{settings} {
    if (embed_dim < 1 || num_heads < 1 || embed_dim % num_heads != 0) {
      detail::fail<ShapeError>("MultiheadAttention: {} features cannot be divided into {} heads",
                               embed_dim, num_heads);
    }
    detail::check_fraction("MultiheadAttention", "dropout", options.dropout);

    const auto draw = [](const Shape& shape) {
      return init::xavier_uniform_(empty<T>(shape)).requires_grad_();
    };
    if (options.kdim.value_or(embed_dim) == embed_dim &&
        options.vdim.value_or(embed_dim) == embed_dim) {
      in_proj_weight = draw({3 * embed_dim, embed_dim});
    } else {
      q_proj_weight = draw({embed_dim, embed_dim});
      k_proj_weight = draw({embed_dim, options.kdim.value_or(embed_dim)});
      v_proj_weight = draw({embed_dim, options.vdim.value_or(embed_dim)});
    }

    if (!options.bias) return;
    in_proj_bias = zeros<T>({3 * embed_dim}).requires_grad_();
    init::constant_(out_proj.bias, 0);
  }

  /// Spelt out so that it takes options in braces.
  Attended<T> operator()(const Tensor<T>& query, const Tensor<T>& key, const Tensor<T>& value,
                         const MultiheadAttentionCall& call = {}) const {
    return Module<MultiheadAttention>::operator()(query, key, value, call);
  }

  Attended<T> forward(const Tensor<T>& query, const Tensor<T>& key, const Tensor<T>& value,
                      const MultiheadAttentionCall& call = {}) const {
    const bool is_batch = query.dim() == 3;
    const int batch_dim = options.batch_first ? 0 : 1;
    const bool fits =
        (is_batch || query.dim() == 2) && key.dim() == query.dim() && value.dim() == query.dim();
    if (!fits || key.shape().without(-1) != value.shape().without(-1) ||
        (is_batch && key.size(batch_dim) != query.size(batch_dim))) {
      detail::fail<ShapeError>(
          "MultiheadAttention: query {}, key {} and value {} do not fit, with batch_first = {}",
          query.shape(), key.shape(), value.shape(), options.batch_first);
    }

    // The heads are views of the projections, as [batch, heads, steps, features].
    std::vector<Tensor<T>> heads = project(query, key, value);
    for (Tensor<T>& x : heads) {
      x = (is_batch ? x.movedim(batch_dim, 0) : x.unsqueeze(0))
              .unflatten(2, {num_heads, embed_dim / num_heads})
              .transpose(1, 2);
    }

    const Shape scores{heads[0].size(0), num_heads, heads[0].size(2), heads[1].size(2)};
    AttentionOptions masks = detail::merged_masks<T>(call, scores, is_batch, query.device());
    masks.dropout_p = this->is_training() ? options.dropout : 0;

    Attended<T> result =
        call.need_weights
            ? detail::attention_with_weights(heads[0], heads[1], heads[2], masks)
            : Attended<T>{scaled_dot_product_attention(heads[0], heads[1], heads[2], masks), {}};
    const Tensor<T> steps = result.output.transpose(1, 2);
    result.output = out_proj((is_batch ? steps.movedim(0, batch_dim) : steps[0]).flatten(-2));
    if (call.need_weights && call.average_attn_weights) result.weights = mean(result.weights, 1);
    if (call.need_weights && !is_batch) result.weights = result.weights[0];
    return result;
  }

  void members(Members& members) override {
    members.parameter("in_proj_weight", in_proj_weight);
    members.parameter("q_proj_weight", q_proj_weight);
    members.parameter("k_proj_weight", k_proj_weight);
    members.parameter("v_proj_weight", v_proj_weight);
    members.parameter("in_proj_bias", in_proj_bias);
    members.child("out_proj", out_proj);
  }

 private:
  std::vector<Tensor<T>> project(const Tensor<T>& query, const Tensor<T>& key,
                                 const Tensor<T>& value) const {
    const bool is_packed = in_proj_weight.defined();
    if (is_packed && handle_of(query) == handle_of(key) && handle_of(key) == handle_of(value)) {
      return split(linear(query, in_proj_weight, in_proj_bias), embed_dim, -1);
    }

    const auto weights = is_packed ? split(in_proj_weight, embed_dim)
                                   : std::vector{q_proj_weight, k_proj_weight, v_proj_weight};
    const auto biases =
        in_proj_bias.defined() ? split(in_proj_bias, embed_dim) : std::vector<Tensor<T>>(3);
    return {linear(query, weights[0], biases[0]), linear(key, weights[1], biases[1]),
            linear(value, weights[2], biases[2])};
  }
};

}  // namespace devsel::nn
