#pragma once

#include <algorithm>
#include <cstdint>

#include <devsel/device.hpp>

namespace example::llama {

struct Sampling {
  double temperature = 0;  ///< With 0, the likeliest token is taken.
  std::int64_t top_k = 50;
  double top_p = 1;
};

/// Draws among the `top_k` likeliest tokens, and of those, the fewest that hold `top_p` between
/// them.
inline std::int64_t next_token(const devsel::Tensor<float>& logits, const Sampling& sampling) {
  namespace ds = devsel;
  if (sampling.temperature == 0) return ds::argmax(logits).item();

  const auto [best, tokens] = ds::topk(logits, std::min(sampling.top_k, logits.numel()));
  const auto chances = ds::softmax((best - best[0]) / sampling.temperature, 0);
  const auto likelier = ds::cumsum(chances, 0) - chances;
  const auto kept = ds::masked_fill(chances, likelier >= sampling.top_p, 0);
  kept[0].copy_(chances[0]);
  return tokens[ds::multinomial(kept, 1)].item();
}

}  // namespace example::llama
