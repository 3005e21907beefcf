#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::init_test {

namespace init = nn::init;
using init::Nonlinearity;

constexpr double inf = std::numeric_limits<double>::infinity();

/// The Kolmogorov-Smirnov test, which true samples fail once in ten thousand times.
template <class Cdf>
void check_distribution(const AnyTensor& tensor, Cdf cdf) {
  std::vector<double> values = values_of(tensor);
  std::sort(values.begin(), values.end());
  const auto count = static_cast<double>(values.size());

  double gap = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double expected = cdf(values[i]);
    if (std::isnan(expected) || expected < 0 || expected > 1) FAIL(values[i] << " is out of range");
    gap = std::max(gap, std::abs(expected - ((static_cast<double>(i) + 0.5) / count)));
  }
  CHECK(gap < 2.23 / std::sqrt(count));
}

void check_uniform(const AnyTensor& tensor, double bound) {
  check_distribution(tensor, [&](double x) { return (x + bound) / (2 * bound); });
}

/// The probability of a standard normal value above `z`.
double above(double z) { return std::erfc(z / std::sqrt(2.0)) / 2; }

void check_normal(const AnyTensor& tensor, double deviation) {
  check_distribution(tensor, [&](double x) { return above(-x / deviation); });
}

TEST_CASE("calculate_gain gives PyTorch's gains") {
  check_close({init::calculate_gain(Nonlinearity::conv2d), init::calculate_gain(Nonlinearity::tanh),
               init::calculate_gain(Nonlinearity::relu), init::calculate_gain(Nonlinearity::selu),
               init::calculate_gain(Nonlinearity::leaky_relu),
               init::calculate_gain(Nonlinearity::leaky_relu, 0.2)},
              {1, 5.0 / 3, 1.4142135623730951, 0.75, 1.4141428569978354, 1.3867504905630728},
              {1e-15, 0});
}

TEST_CASE("Xavier and Kaiming weights have the variance that their fans give") {
  manual_seed(1);
  const auto w = empty({40, 10, 3, 3}, device()).requires_grad_();  // Fans of 90 and 360.
  check_uniform(init::xavier_uniform_(w), std::sqrt(6.0 / 450));
  check_uniform(init::xavier_uniform_(w, 2), 2 * std::sqrt(6.0 / 450));
  check_normal(init::xavier_normal_(w, {.gain = 3}), 3 * std::sqrt(2.0 / 450));
  check_uniform(init::kaiming_uniform_(w, {.a = std::sqrt(5.0)}), std::sqrt(1.0 / 90));
  check_normal(init::kaiming_normal_(w), std::sqrt(2.0 / 90));
  check_normal(init::kaiming_normal_(
                   w, {.mode = init::FanMode::fan_out, .nonlinearity = Nonlinearity::linear}),
               std::sqrt(1.0 / 360));
  CHECK(w.is_leaf());
}

TEST_CASE("trunc_normal_ has the right distribution, near the mean and far from it") {
  manual_seed(2);
  const auto x = empty<double>({3000}, device());
  const double ranges[][2] = {{-2, 2},    {-0.1, 2.5}, {-0.5, 1.5}, {-inf, inf}, {0, inf},
                              {0.5, 1.5}, {1, 3},      {30, 40},    {30, 30.04}};
  for (const auto& range : ranges) {
    const double low = range[0];
    const double high = range[1];
    INFO("from " << low << " to " << high);
    const auto cdf = [&](double z) { return (above(low) - above(z)) / (above(low) - above(high)); };
    check_distribution((init::trunc_normal_(x, 1, 2, 1 + (2 * low), 1 + (2 * high)) - 1) / 2, cdf);
    if (low > 0) check_distribution(-init::trunc_normal_(x, {.a = -high, .b = -low}), cdf);
  }

  // So far out, the tail is exponential.
  check_distribution(init::trunc_normal_(x, {.mean = -1e200, .a = 0, .b = 1}),
                     [](double z) { return -std::expm1(-1e200 * z); });
  check_normal(init::trunc_normal_(empty({3000}, device()), {.std = 0.02}), 0.02);
  check_values(init::trunc_normal_(empty({2}, device()), {.a = 5, .b = 5}), {5, 5});
}

TEST_CASE("orthogonal_ gives orthogonal rows or columns, whichever are fewer") {
  for (const Shape& shape : {Shape{1, 1}, Shape{7, 3}, Shape{3, 2, 4}, Shape{70, 70}}) {
    auto q = init::orthogonal_(empty<double>(shape, device()), 2).flatten(1).cpu();
    if (q.size(0) > q.size(1)) q = q.t();
    check_close(matmul(q, q.t()), 4 * eye<double>(q.size(0), "cpu"), {0, 2e-14});
  }

  const auto q = init::orthogonal_(empty({5, 9}, device()).t()).cpu().to<double>();
  check_close(matmul(q.t(), q), eye<double>(5, "cpu"), {0, 2e-7});
}

TEST_CASE("orthogonal_ favours no direction") {
  // Each element of a random orthogonal 3 x 3 matrix is uniform from -1 to 1.
  manual_seed(3);
  const auto draws = empty<double>({300, 3, 3}, "cpu");
  for (int i = 0; i < draws.size(0); ++i) init::orthogonal_(draws[i]);
  for (int i = 0; i < 9; ++i) check_uniform(draws.flatten(1).select(1, i), 1);
}

TEST_CASE("initialisers take what parameters() gives") {
  manual_seed(4);
  auto layer = nn::Linear<double>{3, 2}.to(device());
  const AnyTensor weight = layer.parameters()[0];
  check_values(init::ones_(weight), {1, 1, 1, 1, 1, 1});
  check_values(init::eye_(weight), {1, 0, 0, 0, 1, 0});
  check_values(init::zeros_(layer.parameters()[1]), {0, 0});
  init::orthogonal_(weight, {.gain = 3});
  check_values(sum(square(layer.weight), 1), {9, 9});

  const AnyTensor large = empty({50, 50}, device());
  check_uniform(init::xavier_uniform_(large), std::sqrt(0.06));
  check_values(init::ones_(empty<int>({2}, device())), {1, 1});
  CHECK_ERROR(Error, "normal_: an AnyTensor must hold floats, but it is int32",
              init::normal_(AnyTensor{counting<int>({2})}));
}

TEST_CASE("on meta, or with no elements, initialisers use no random numbers") {
  const std::vector<double> before = values_of(get_rng_state());
  for (const auto& x : {empty({1 << 20, 1 << 20}, "meta"), empty({0, 0}, device())}) {
    init::xavier_uniform_(init::xavier_normal_(init::kaiming_uniform_(init::kaiming_normal_(x))));
    init::orthogonal_(init::trunc_normal_(init::eye_(x)));
  }
  CHECK(values_of(get_rng_state()) == before);
}

TEST_CASE("bad arguments of initialisers are named") {
  const auto x = empty({2, 2}, device());
  CHECK_ERROR(ShapeError,
              "kaiming_normal_: the tensor needs at least two dimensions, but has shape [2]",
              init::kaiming_normal_(x[0]));
  CHECK_ERROR(ShapeError, "orthogonal_: the tensor needs at least two", init::orthogonal_(x[0]));
  CHECK_ERROR(ShapeError, "eye_: shape [2] is not a matrix", init::eye_(x[0]));
  CHECK_ERROR(Error, "xavier_normal_: gain must be at least 0", init::xavier_normal_(x, -1));
  CHECK_ERROR(Error, "kaiming_uniform_: a must be finite", init::kaiming_uniform_(x, {.a = inf}));
  CHECK_ERROR(Error, "trunc_normal_: std must be above 0", init::trunc_normal_(x, {.std = 0}));
  CHECK_ERROR(Error, "trunc_normal_: no number is from a = 3 to b = 2",
              init::trunc_normal_(x, {.a = 3}));
}

}  // namespace devsel::test::init_test
