#pragma once

#include <optional>

#include <devsel/tensor/tensor.hpp>

namespace devsel {

struct AttentionOptions {
  /// Broadcasts to [..., L, S]. Either bool, and true where a query may attend to a key, or of the
  /// query's type, and added to the scores.
  AnyTensor attn_mask = {};
  double dropout_p = 0;
  bool is_causal = false;            ///< Query i attends to keys 0 to i.
  std::optional<double> scale = {};  ///< By default, 1 / sqrt(E).
  bool enable_gqa =
      false;  ///< Lets the key and the value have fewer heads (dimension -3) than the query.
};

}  // namespace devsel
