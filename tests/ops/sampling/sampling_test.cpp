// Each margin is five standard errors.

#include <vector>

#include "support/device.hpp"

namespace devsel::test::sampling_test {

using Catch::Approx;

TEST_CASE("bernoulli and normal follow their parameters") {
  manual_seed(1);
  const auto rates = mean(bernoulli(make({0, 0.25, 1}).expand({2000, 3})), 0).to_vector();
  CHECK(rates[0] == 0);
  CHECK(rates[1] == Approx(0.25).margin(0.049));
  CHECK(rates[2] == 1);

  for (const auto& draws : {normal(3, 2, {2000}, device()), normal(full({2000}, 3, device()), 2),
                            normal(3, full({2000}, 2, device()))}) {
    CHECK(mean(draws).item() == Approx(3).margin(0.23));
    CHECK(stddev(draws).item() == Approx(2).margin(0.16));
  }
}

TEST_CASE("multinomial draws in proportion to the weights") {
  manual_seed(2);
  const auto weights = make({0, 1, 0, 3, 0});
  const auto many = weights.expand({2000, 5});
  const auto pairs = multinomial(many, 2);
  CHECK(all(sum(pairs, 1) == 4).item());

  for (const auto& draws :
       {multinomial(weights, 2000, true), multinomial(many, 1).flatten(), pairs.select(1, 0)}) {
    const auto counts = bincount(draws, 5).to_vector();
    CHECK(counts[1] == Approx(500).margin(97));
    CHECK(counts[1] + counts[3] == 2000);
  }
}

TEST_CASE("channel dropout keeps or drops each channel whole") {
  manual_seed(3);
  const auto x = ones({20, 20, 2, 2}, device()).requires_grad_();
  nn::Dropout2d layer{0.75};
  const auto y = layer(x);
  sum(y).backward();

  CHECK(equal(amin(y, {2, 3}), amax(y, {2, 3})));
  CHECK(unique(y).to_vector() == std::vector<float>{0, 4});
  CHECK(mean(y).item() == Approx(1).margin(0.44));
  CHECK(equal(x.grad(), y));
  CHECK(equal(layer.eval()(x), x));
}

TEST_CASE("a distribution that is not one is refused") {
  CHECK_ERROR(Error, "bernoulli: each probability must be from 0 to 1",
              bernoulli(make({1.5})).to_vector());
  CHECK_ERROR(Error, "normal: each deviation", normal(0, make({-1})).to_vector());
  CHECK_ERROR(Error, "each weight must be finite, and at least 0",
              multinomial(make({1, -1}), 1).to_vector());
  CHECK_ERROR(Error, "too few weights above 0", multinomial(make({1, 0}), 2).to_vector());
  CHECK_ERROR(ShapeError, "3 samples cannot be drawn from shape [2]", multinomial(make({1, 1}), 3));
  CHECK_ERROR(ShapeError, "dropout2d: expected channels of 2 dimensions", dropout2d(make({1})));
}

}  // namespace devsel::test::sampling_test
