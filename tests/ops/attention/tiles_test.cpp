// Attention across the edges of its tiles, against the same thing spelled out in double.

#include <limits>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::attention_tiles_test {

TEMPLATE_TEST_CASE("attention over several tiles agrees with its formula", "", float, double) {
  enum class Hiding : std::uint8_t { causal, mask, bias_and_dropout };
  const Hiding hiding = GENERATE(Hiding::causal, Hiding::mask, Hiding::bias_and_dropout);
  CAPTURE(hiding);

  // Two queries' heads share each key's. The mask hides all of a first tile from some queries.
  constexpr std::int64_t side = 256 / sizeof(TestType);
  const std::int64_t width = hiding == Hiding::causal ? side + 3 : 5;
  manual_seed(4);
  const std::vector<Tensor<double>> given{
      randn<double>({2, side + 2, 18}), randn<double>({1, side + 5, 18}),
      randn<double>({1, side + 5, width}), randn<double>({side + 5})};
  const auto grad = randn<double>({2, side + 2, width});
  const auto visible =
      logical_or(arange(side + 5) >= side, rand({side + 2, side + 5}) < rand({side + 2, 1}) - 0.3);

  const auto run = [&]<class T>(T /*type*/, Device where, auto attend) {
    std::vector<Tensor<T>> in;
    in.reserve(given.size());
    for (const Tensor<double>& x : given)
      in.push_back(x.to<TestType>().template to<T>().to(where).detach().requires_grad_());
    manual_seed(5);
    const Tensor<T> out = attend(in[0], in[1], in[2], in[3]);
    (sum(out * grad.to<T>().to(where)) + sum(in[3])).backward();

    std::vector<Tensor<T>> results{out.detach().flatten()};
    for (const Tensor<T>& x : in) results.push_back(x.grad().flatten());
    return cat(results).template to<double>();
  };

  const auto actual = run(TestType{}, device(), [&](auto& q, auto& k, auto& v, auto& bias) {
    AttentionOptions options{.is_causal = hiding == Hiding::causal, .enable_gqa = true};
    if (hiding == Hiding::mask) options.attn_mask = visible.to(device());
    if (hiding == Hiding::bias_and_dropout) options = {.attn_mask = bias, .dropout_p = 0.25};
    return scaled_dot_product_attention(q, k, v, options);
  });
  const auto expected = run(0.0, Device{}, [&](auto& q, auto& k, auto& v, auto& bias) {
    const auto scores = matmul(q, k.transpose(1, 2)) / std::sqrt(18.0);
    if (hiding == Hiding::bias_and_dropout)
      return matmul(dropout(softmax(scores + bias, 2), 0.25), v);
    const auto seen = hiding == Hiding::mask ? visible : tril(ones_like(visible));
    return matmul(softmax(where(seen, scores, -std::numeric_limits<double>::infinity()), 2), v);
  });
  const double limit = std::same_as<TestType, float> ? 2e-5 : 1e-12;
  check_close(actual, expected, {limit, limit});
}

}  // namespace devsel::test::attention_tiles_test
