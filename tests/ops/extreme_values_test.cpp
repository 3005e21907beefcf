// Values at which a careless formula overflows, or multiplies zero by infinity.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numbers>

#include "support/device.hpp"

namespace devsel::test::extreme_values_test {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr Tolerance relative{1e-6, 0};

TEMPLATE_TEST_CASE("a root is right where the squares under it overflow or underflow", "", float,
                   double) {
  using T = TestType;
  const double size = sizeof(T) == 4 ? GENERATE(1e20, 1e-25) : GENERATE(1e200, 1e-200);
  const auto x = (make<T>({1, -1}) * size).requires_grad_();

  const auto deviation = stddev(x);
  deviation.backward();
  check_close(values_of(deviation), {std::numbers::sqrt2 * size}, relative);
  check_close(values_of(x.grad()), {1 / std::numbers::sqrt2, -1 / std::numbers::sqrt2}, relative);

  check_close(values_of(layer_norm(x, {2}, Tensor<T>{}, {}, 0)), {1, -1}, relative);
  check_close(values_of(batch_norm(x.view({2, 1}), Tensor<T>{}, {}, {}, {}, true, 0.1, 0)), {1, -1},
              relative);

  x.grad().copy_(make<T>({3, 4}) * size);
  check_close(values_of(nn::utils::clip_grad_norm_({x}, 1)), {5 * size}, relative);
  check_close(values_of(x.grad()), {std::min(0.6, 3 * size), std::min(0.8, 4 * size)}, relative);
}

TEST_CASE("a variance is right where the mean or the sum cannot be held") {
  check_values(var(make({1e8, 1e8 + 8})), {32});
  check_close(values_of(var(make({2e19, -2e19, 0, 0, 0}))), {2e38}, relative);
}

TEST_CASE("a certain and right prediction has no loss") {
  const auto logits = make({-inf, inf}).requires_grad_();
  const auto loss = binary_cross_entropy_with_logits(logits, make({0, 1}));
  loss.backward();
  check_values(loss, {0});
  check_values(logits.grad(), {0, 0});
  check_values(binary_cross_entropy_with_logits(make({inf, nan}), make({0, 0}), {Reduction::none}),
               {inf, nan});
}

TEST_CASE("gated activations have their limits at infinity") {
  for (const auto activation : {+[](const Tensor<float>& x) { return silu(x); },
                                +[](const Tensor<float>& x) { return gelu(x); }}) {
    const auto x = make({-inf, inf, nan}).requires_grad_();
    const auto y = activation(x);
    y.backward(ones_like(y));
    check_values(y, {0, inf, nan});
    check_values(x.grad(), {0, 1, nan});
  }
}

TEST_CASE("what attention masks has no effect on the result or the gradients") {
  const double garbage = GENERATE(nan, inf);
  const auto causal = scaled_dot_product_attention(make({{1}, {1}}), make({{1}, {nan}}),
                                                   make({{5}, {7}}), {.is_causal = true});
  check_values(causal, {5, nan});

  const auto visible = make<bool>({{true, false}, {false, false}});
  for (const AnyTensor& mask : {AnyTensor{visible}, AnyTensor{where(visible, 0.0F, -inf)}}) {
    const auto query = make({{1}, {garbage}}).requires_grad_();
    const auto key = make({{1}, {garbage}}).requires_grad_();
    const auto value = make({{5}, {garbage}}).requires_grad_();
    const auto out = scaled_dot_product_attention(query, key, value, {.attn_mask = mask});
    out.backward(make({{2}, {garbage}}));

    check_values(out, {5, 0});
    check_values(query.grad(), {0, 0});
    check_values(key.grad(), {0, 0});
    check_values(value.grad(), {2, 0});
  }
}

TEST_CASE("an infinite convolution weight reaches only the inputs that it multiplies") {
  const auto x = ones({1, 1, 16, 16}, device()).requires_grad_();
  const auto weight = ones({1, 1, 3, 3}, device());
  weight[0][0][0][0].fill_(inf);
  sum(conv2d(x, weight)).backward();
  CHECK_FALSE(any(isnan(x.grad())).item());
  CHECK(sum(x.grad() == inf).item() == std::int64_t{14} * 14);
}

TEST_CASE("randint is uniform over a wide range") {
  manual_seed(1);
  constexpr std::int64_t high = 6'000'000'000'000'000'000;
  const auto draws = randint(high, {20'000}, device());
  CHECK(min(draws).item() >= 0);
  CHECK(max(draws).item() < high);
  // The margins are five standard errors.
  CHECK(sum(draws < high / 10).item() == Catch::Approx(2'000).margin(212));
  CHECK(sum(draws % 2).item() == Catch::Approx(10'000).margin(354));
  CHECK_ERROR(Error, "float32 cannot hold every integer", randint<float>(1 << 25, {1}));
}

TEST_CASE("an option outside its range is an error that names it") {
  const auto x = ones({2, 2}, device()).requires_grad_();
  const Tensor<float> none;
  const double bad = GENERATE(-1.0, nan);

  CHECK_ERROR(Error, "clip_grad_norm_: max_norm must be", nn::utils::clip_grad_norm_({x}, bad));
  CHECK_ERROR(Error, "clip_grad_value_: the limit must be", nn::utils::clip_grad_value_({x}, bad));
  CHECK_ERROR(Error, "layer_norm: eps must be", layer_norm(x, {2}, none, none, bad));
  CHECK_ERROR(Error, "batch_norm: eps must be",
              batch_norm(x, none, none, none, none, true, 0.1, bad));
  CHECK_ERROR(Error, "batch_norm: momentum must be",
              batch_norm(x, none, none, none, none, true, bad));
  CHECK_ERROR(Error, "LayerNorm: eps must be", nn::LayerNorm<float>(2, {.eps = bad}));
  CHECK_ERROR(Error, "BatchNorm: momentum must be",
              nn::BatchNorm1d<float>(2, {.momentum = 1 - bad}));
  CHECK_ERROR(Error, "rtol must be", allclose(x, x, bad));
  CHECK_ERROR(Error, "atol must be", isclose(x, x, 0, bad));
  CHECK_ERROR(Error, "uniform_: high - low must be", nn::init::uniform_(x, 0, bad));
  CHECK_ERROR(Error, "normal_: the deviation must be", nn::init::normal_(x, 0, bad));
  CHECK_ERROR(Error, "SGD: dampening must be", optim::SGD({x}, {.dampening = bad}));
  CHECK_ERROR(Error, "Adam: lr must be finite", optim::Adam({x}, {.lr = inf}));
  CHECK_ERROR(Error, "scale must be finite",
              scaled_dot_product_attention(x, x, x, {.scale = bad * inf}));
}

}  // namespace devsel::test::extreme_values_test
