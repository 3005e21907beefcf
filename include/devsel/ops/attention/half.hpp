#pragma once

#include <algorithm>
#include <cmath>

#include <devsel/ops/attention/kernel.hpp>
#include <devsel/ops/attention/options.hpp>
#include <devsel/ops/attention/problem.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// cuDNN builds a kernel for each shape, which a few queries do not repay: in decoding, the number
/// of keys changes at every step.
inline constexpr std::int64_t least_queries_for_cudnn = 16;

/// The result in half precision throughout, or undefined if the GPU's library does not take the
/// case.
template <HalfPrecision T>
Tensor<T> try_half_attention(const Tensor<T>& query, const Tensor<T>& key, const Tensor<T>& value,
                             const AttentionOptions& options) {
  const auto is_plain = [&](const Tensor<T>& x) {
    return x.dim() == 4 && x.numel() > 0 && x.device() == query.device() &&
           x.size(0) == query.size(0);
  };
  if (!query.is_cuda() || options.attn_mask.defined() || options.is_causal ||
      options.dropout_p != 0 || needs_gradient(query, key, value) || !is_plain(query) ||
      !is_plain(key) || !is_plain(value))
    return {};

  const bool heads_fit =
      options.enable_gqa ? query.size(1) % key.size(1) == 0 : query.size(1) == key.size(1);
  const auto scale =
      static_cast<float>(options.scale.value_or(1 / std::sqrt(static_cast<double>(query.size(3)))));
  if (!heads_fit || key.size(1) != value.size(1) || key.size(2) != value.size(2) ||
      key.size(3) != query.size(3) || query.size(2) < least_queries_for_cudnn || scale <= 0 ||
      !math::is_finite(scale))
    return {};

  Shape shape = query.shape();
  shape[3] = value.size(3);
  const Tensor<T> out = allocate<T>(attention_op, shape, query.device());

  Launch launch{attention_op, query.device()};
  const auto operand = [&](const Tensor<T>& x) {
    HalfAttend::Operand made{launch.read(x), {}, {}};
    std::ranges::copy(x.shape(), made.sizes);
    std::ranges::copy(x.strides(), made.strides);
    return made;
  };
  bool is_done = false;
  launch.run(HalfAttend{{},
                        dtype_of<T>,
                        launch.write(out),
                        operand(query),
                        operand(key),
                        operand(value),
                        scale,
                        tracer != nullptr,
                        &is_done});
  return is_done ? out : Tensor<T>{};
}

}  // namespace devsel::detail
