#include <cstddef>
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

  const auto expected =
      results_of([&](auto& q, auto& k, auto& v) { return textbook(q, k, v, bias, dropout_p); });
  for (const int count : {1, 3}) {
    const ThreadCount threads{count};
    const auto actual = results_of(
        [&](auto& q, auto& k, auto& v) { return scaled_dot_product_attention(q, k, v, options); });
    REQUIRE(actual.size() == expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) check_close(actual[i], expected[i]);
  }
}

TEST_CASE("the backward pass shares one long head among the threads") {
  manual_seed(3);
  const std::vector inputs{randn<double>({300, 2}), randn<double>({2100, 2}),
                           randn<double>({2100, 2}), randn<double>({2100})};
  for (const Doubles& x : inputs) x.requires_grad_();
  const auto gradients_on = [&](int count) {
    const ThreadCount threads{count};
    const AttentionOptions options{.attn_mask = inputs[3], .scale = 0.5};
    return autograd::grad(
        {sum(square(scaled_dot_product_attention(inputs[0], inputs[1], inputs[2], options)))},
        inputs);
  };

  const auto expected = autograd::grad(
      {sum(square(textbook(inputs[0], inputs[1], inputs[2], inputs[3], 0)))}, inputs);
  const auto alone = gradients_on(1);
  const auto shared = gradients_on(2);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    check_close(shared[i], expected[i]);
    CHECK(equal(shared[i], alone[i]));
  }
}

}  // namespace devsel::test::fused_attention_test
