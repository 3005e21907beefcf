#include <cstddef>
#include <cstdint>
#include <limits>

#include "support/device.hpp"

namespace devsel::test::half_layers_test {

TEMPLATE_TEST_CASE("long sums of halves accumulate in float", "", Half, BFloat16) {
  // In either type itself, a count stops growing before it reaches this.
  constexpr std::int64_t count = 4096;
  const auto x = ones<TestType>({1, count}, device());
  check_values(sum(x), {count});
  check_values(cumsum(x, 1)[0][-1], {count});
  check_values(matmul(x, x.t()), {count});
  check_values(softmax(x, 1)[0][0] * count, {1});
  check_values(conv1d(x.unsqueeze(0), x.unsqueeze(0)), {count});
  check_values(index_add(x[0].slice(0, 0, 1), 0, zeros<std::int64_t>({count - 1}, device()),
                         x[0].slice(0, 1)),
               {count});

  const auto bias = zeros<TestType>({1}, device()).requires_grad_();
  sum(x + bias).backward();
  check_values(bias.grad(), {count});
}

TEST_CASE("what would overflow float16 on the way does not") {
  const auto x = make<Half>({{60000, -60000}});
  check_values(mean(abs(x)), {60000});
  check_values(layer_norm(x, {2}), {1, -1});
  check_values(rms_norm(x, {2}), {1, -1});
  check_values(normalize(x / 2), {0.7071, -0.7071});
  check_values(scaled_dot_product_attention(x.unsqueeze(0), x.unsqueeze(0), x.unsqueeze(0)),
               {60000, -60000});
  check_values(make<Half>({0.5}) * 100000, {50000});
}

template <class T>
nn::Sequential<T> image_model() {
  return nn::Sequential<T>{nn::Conv2d<T>{1, 4, 3}, nn::BatchNorm2d<T>{4},  nn::SiLU{},
                           nn::AvgPool2d{2},       nn::GroupNorm<T>{2, 4}, nn::Flatten{},
                           nn::Linear<T>{16, 8},   nn::LayerNorm<T>{8},    nn::GELU{}}
      .to(device());
}

/// As a share of the largest expected value.
double error_of(const AnyTensor& actual, const AnyTensor& expected) {
  const auto wanted = expected.to<float>();
  return max(abs(actual.to<float>() - wanted)).item() / max(abs(wanted)).item();
}

TEMPLATE_TEST_CASE("a model of halves follows its float twin", "", Half, BFloat16) {
  const double allowed = 8 * static_cast<float>(std::numeric_limits<TestType>::epsilon());
  manual_seed(0);
  auto narrow = image_model<TestType>();
  auto wide = image_model<float>();
  wide.load_state_dict(narrow.state_dict());

  const auto x = randn<TestType>({3, 1, 6, 6}).to(device());
  const auto labels = make<std::int64_t>({0, 5, 7});
  const auto narrow_loss = cross_entropy(narrow(x), labels);
  const auto wide_loss = cross_entropy(wide(x.template to<float>()), labels);
  narrow_loss.backward();
  wide_loss.backward();

  CHECK(error_of(narrow_loss, wide_loss) < allowed);
  // Batch norm cancels the first bias, so that one's gradient is only rounding.
  for (const std::size_t i : {0U, 2U, 3U, 4U, 5U, 6U, 7U, 8U, 9U}) {
    CAPTURE(i);
    const AnyTensor grad = narrow.parameters().at(i).grad();
    CHECK(grad.dtype() == dtype_of<TestType>);
    CHECK(error_of(grad, wide.parameters().at(i).grad()) < allowed);
  }
  CHECK(error_of(narrow.state_dict()["1.running_var"], wide.state_dict()["1.running_var"]) <
        allowed);
}

TEST_CASE("sequence layers compute in half precision") {
  const auto x = randn<BFloat16>({3, 2, 4}).to(device());
  const auto check_follows = [&](auto narrow, auto wide, auto output_of) {
    wide.load_state_dict(narrow.state_dict());
    narrow.to(device()).eval();
    wide.to(device()).eval();
    CHECK(error_of(output_of(narrow(x)), output_of(wide(x.to<float>()))) < 0.04);
  };
  check_follows(nn::LSTM<BFloat16>{4, 3}, nn::LSTM<float>{4, 3},
                [](const auto& result) { return result.output; });
  check_follows(nn::TransformerEncoderLayer<BFloat16>{4, 2, {.dim_feedforward = 8}},
                nn::TransformerEncoderLayer<float>{4, 2, {.dim_feedforward = 8}},
                [](const auto& result) { return result; });
}

TEST_CASE("a half operand that was changed before backward is an error") {
  const auto weight = ones<Half>({2}, device()).requires_grad_();
  const auto x = make<Half>({{1, 2}});
  const auto y = sum(layer_norm(x, {2}, weight));
  x.mul_(2);
  CHECK_ERROR(Error, "in place", y.backward());
}

TEST_CASE("a graph keeps no float copy of a half operand", "[cuda]") {
  const auto x = ones<Half>({1, 1, 64, 64}, device());
  const auto weight = ones<Half>({1, 1, 64, 64}, device()).requires_grad_();
  const std::size_t before = cuda::memory_allocated(device());
  const auto y = conv2d(x, weight);
  CHECK(cuda::memory_allocated(device()) - before < x.nbytes());

  for (const bool again : {true, false}) sum(y).backward({}, again);
  check_close(weight.grad(), x * 2);
}

}  // namespace devsel::test::half_layers_test
