// Softmax and the normalisations on groups that fill one thread's registers, several threads', and
// more than a block's, against their formulas in double.

#include <vector>

#include "support/device.hpp"

namespace devsel::test::long_groups_test {

using Doubles = Tensor<double>;

/// Compares the results and the gradients of two functions of (x, weight, bias).
template <class Op, class Formula>
void check_formula(const Shape& shape, std::int64_t weights, double mean, Op op, Formula formula) {
  CAPTURE(shape.str());
  manual_seed(6);
  const auto x = randn(shape) + mean;
  const auto weight = randn({weights});
  const auto grad = randn(shape);

  const auto run = [&]<class T>(T /*type*/, Device where, auto function) {
    const auto leaf = [&](const Tensor<float>& values) {
      return values.to<T>().to(where).clone().requires_grad_();
    };
    const Tensor<T> in[] = {leaf(x), leaf(weight), leaf(weight)};
    const Tensor<T> out = function(in[0], in[1], in[2]);
    out.backward(grad.to<T>().to(where));

    std::vector<Doubles> results{out.detach().template to<double>().cpu()};
    for (const Tensor<T>& each : in) {
      if (each.grad().defined()) results.push_back(each.grad().template to<double>().cpu());
    }
    return results;
  };
  const std::vector<Doubles> actual = run(0.0F, device(), op);
  const std::vector<Doubles> expected = run(0.0, Device{}, formula);
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i)
    check_close(actual[i], expected[i], {0, 2e-6 * max(abs(expected[i])).item()});
}

Doubles standardized(const Doubles& x, const Dims& dims) {
  const Doubles offsets = x - mean(x, dims, true);
  return offsets / sqrt(mean(offsets * offsets, dims, true) + 1e-5);
}

TEST_CASE("softmax and layer_norm are right for rows of any length") {
  const Shape shape = GENERATE(Shape{700, 12}, Shape{70, 131}, Shape{10, 1100}, Shape{2, 4103});
  const std::int64_t length = shape[1];

  check_formula(
      shape, length, 1000, [&](auto& x, auto& w, auto& b) { return layer_norm(x, {length}, w, b); },
      [](auto& x, auto& w, auto& b) { return (standardized(x, 1) * w) + b; });
  check_formula(
      shape, 1, 0, [](auto& x, auto&, auto&) { return softmax(x, 1); },
      [](auto& x, auto&, auto&) { return exp(x) / sum(exp(x), 1, true); });
  check_formula(
      shape, 1, 0, [](auto& x, auto&, auto&) { return log_softmax(x, 1); },
      [](auto& x, auto&, auto&) { return x - log(sum(exp(x), 1, true)); });
}

TEST_CASE("batch_norm and group_norm are right for groups of any size") {
  const Shape shape = GENERATE(Shape{3, 4, 7}, Shape{2, 2, 2200}, Shape{1, 2, 16'400},
                               Shape{9, 1, 3300}, Shape{4100, 2, 1});
  const std::int64_t channels = shape[1];
  const auto scaled = [](const Doubles& x, const Doubles& w, const Doubles& b) {
    return (x * w.unsqueeze(1)) + b.unsqueeze(1);
  };

  if (shape[0] > 1) {
    check_formula(
        shape, channels, 1000,
        [](auto& x, auto& w, auto& b) { return batch_norm(x, {}, {}, w, b, /*training=*/true); },
        [&](auto& x, auto& w, auto& b) { return scaled(standardized(x, {0, 2}), w, b); });
  }
  if (shape[0] < 9) {
    check_formula(
        shape, channels, 1000, [](auto& x, auto& w, auto& b) { return group_norm(x, 1, w, b); },
        [&](auto& x, auto& w, auto& b) { return scaled(standardized(x, {1, 2}), w, b); });
  }
}

}  // namespace devsel::test::long_groups_test
