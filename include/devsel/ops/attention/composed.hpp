#pragma once

// Attention as a chain of other ops, which holds all the scores at once.

#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/attention/attended.hpp>
#include <devsel/ops/attention/cpu.hpp>
#include <devsel/ops/attention/problem.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/matmul/product.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/softmax/softmax.hpp>

namespace devsel::detail {

/// weights x b for two equal batches, in which a weight of zero has no effect.
template <class T>
Tensor<T> weighted_sums(const Tensor<T>& weights, const Tensor<T>& b) {
  Tensor<T> out = product(attention_op, weights, b);
  Launch launch{attention_op, out.device()};
  launch.run(SkipZeroTerms<T>{gemm_of(launch, out, weights, b)});
  return out;
}

/// The first of attention's two products, whose gradient is zero at masked scores, or the second,
/// whose left operand is.
template <class T>
Tensor<T> masked_product(const Tensor<T>& left, const Tensor<T>& right, bool gives_scores) {
  const Shape batch = *broadcast(batch_of(left.shape()), batch_of(right.shape()));
  const Tensor<T> a = stacked_matrices(left, batch);
  const Tensor<T> b = stacked_matrices(right, batch);
  const Tensor<T> out = gives_scores ? product(attention_op, a, b) : weighted_sums(a, b);

  const auto for_a = [gives_scores, b = Saved{b}](const Tensor<T>& grad) {
    const Tensor<T> flipped = b->transpose(1, 2);
    return gives_scores ? weighted_sums(grad, flipped) : product(attention_op, grad, flipped);
  };
  const auto for_b = [gives_scores, a = Saved{a}](const Tensor<T>& grad) {
    return gives_scores ? weighted_sums(grad.transpose(1, 2), *a).transpose(1, 2)
                        : weighted_sums(a->transpose(1, 2), grad);
  };
  record(attention_op, out, wrt(a, for_a), wrt(b, for_b));
  return out.view(with_matrix(batch, a.size(1), b.size(2)));
}

template <class T>
Attended<T> composed_attention(const AttentionProblem<T>& problem) {
  const auto& [query, key, value, bias, mask, is_causal, scale, dropout_p] = problem;
  constexpr T hidden = -math::infinity<T>;

  Tensor<bool> visible = bias.defined() ? bias != hidden : mask;
  if (is_causal) {
    visible =
        arange(query.size(-2), query.device()).unsqueeze(1) >= arange(key.size(-2), key.device());
  }
  if (!visible.defined() && dropout_p == 0) {
    const Tensor<T> weights = softmax(matmul(query * scale, key.transpose(-2, -1)), -1);
    return {matmul(weights, value), weights};
  }

  Tensor<T> scores = masked_product(query * scale, key.transpose(-2, -1), true);
  if (bias.defined()) scores = scores + bias;

  // The second `where` is for rows that are NaN, as the softmax of a fully masked one is.
  const Tensor<T> weights = visible.defined()
                                ? where(visible, softmax(where(visible, scores, hidden), -1), 0)
                                : softmax(scores, -1);
  const Tensor<T> kept = dropout(weights, dropout_p);
  return {masked_product(kept, value, false), kept};
}

}  // namespace devsel::detail
