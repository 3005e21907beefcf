#include <sys/resource.h>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/device.hpp"
#include "support/process.hpp"

namespace devsel::test::fused_attention_test {

using Doubles = Tensor<double>;

/// The textbook formula, whose gradients come from other ops.
Doubles textbook(const Doubles& q, const Doubles& k, const Doubles& v, const Doubles& bias,
                 double dropout_p) {
  return matmul(dropout(softmax((matmul(q, k.transpose(-1, -2)) * 0.5) + bias, -1), dropout_p), v);
}

TEST_CASE("attention over several tiles agrees with the textbook formula") {
  enum Mask { none, causal, flags, terms };
  const Mask kind = GENERATE(none, causal, flags, terms);
  const double dropout_p = GENERATE(0.0, 0.3);
  const ThreadCount threads{GENERATE(1, 3)};

  manual_seed(1);
  const std::vector<Doubles> inputs{randn<double>({2, 2, 301, 4}), randn<double>({2, 1, 530, 4}),
                                    randn<double>({2, 1, 530, 3}), randn<double>({2, 1, 530})};
  for (const Doubles& x : inputs) x.requires_grad_();
  const auto keys = arange(530);
  const auto rows = arange(301).unsqueeze(1);
  // The flags hide the whole first tile from the later queries.
  const auto visible = kind == causal ? keys <= rows : (keys >= rows) & (keys % 3 != 1);
  const Doubles incoming = randn<double>({2, 2, 301, 3});

  const auto results_of = [&](const auto& attend) {
    manual_seed(2);
    std::vector<Doubles> results{attend(inputs[0], inputs[1], inputs[2])};
    results[0].backward(incoming);
    for (const Doubles& x : inputs) {
      if (x.grad().defined()) results.push_back(x.grad());
    }
    optim::SGD{{inputs.begin(), inputs.end()}}.zero_grad();
    return results;
  };

  AttentionOptions options{.dropout_p = dropout_p, .is_causal = kind == causal, .scale = 0.5};
  Doubles bias = where(visible, zeros<double>({}),
                       kind == none ? 0 : -std::numeric_limits<double>::infinity());
  if (kind == flags) options.attn_mask = visible;
  if (kind == terms) options.attn_mask = bias = inputs[3];

  const auto actual = results_of(
      [&](auto& q, auto& k, auto& v) { return scaled_dot_product_attention(q, k, v, options); });
  const auto expected =
      results_of([&](auto& q, auto& k, auto& v) { return textbook(q, k, v, bias, dropout_p); });
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) check_close(actual[i], expected[i]);
}

TEST_CASE("attention's memory is linear in the length") {
  constexpr std::int64_t length = 4096;
  const auto x = randn({1, length, 2}).requires_grad_();
  const auto options = GENERATE_COPY(
      AttentionOptions{.is_causal = true},
      AttentionOptions{.attn_mask = ones<bool>({length}), .dropout_p = 0.1},
      AttentionOptions{.attn_mask = zeros({length, 1}).requires_grad_().expand({length, 1})});

  CHECK(holds_in_child([&] {
    const auto peak_bytes = [] {
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      return usage.ru_maxrss * 1024;
    };
    const auto before = peak_bytes();
    sum(scaled_dot_product_attention(x, x, x, options)).backward();
    return peak_bytes() - before < 2 * length * length;  // Half of what the scores would take.
  }));
}

}  // namespace devsel::test::fused_attention_test
