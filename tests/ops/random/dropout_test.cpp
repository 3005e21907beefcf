#include <algorithm>
#include <cstdlib>
#include <limits>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::dropout_test {

TEMPLATE_TEST_CASE("dropout zeroes its share of the elements and scales the rest", "", float,
                   double) {
  manual_seed(1);
  const std::vector<double> values = values_of(dropout(full<TestType>({4000}, 3, device()), 0.25));
  const auto zeroed = std::count(values.begin(), values.end(), 0);
  const auto scaled = std::count(values.begin(), values.end(), 4);

  CHECK(zeroed + scaled == 4000);
  CHECK(std::abs(zeroed - 1000) < 110);  // Four standard deviations.
}

TEST_CASE("one seed drops the same elements on every device, in every layout and type") {
  const auto x = (counting({30, 20}) + 1).t();
  manual_seed(2);
  const auto first = dropout(x);
  const auto second = dropout(x);
  manual_seed(2);
  const auto on_cpu = dropout(x.cpu().contiguous().to<double>());

  CHECK(values_of(first) == values_of(on_cpu));
  CHECK(values_of(first) != values_of(second));
}

TEST_CASE("dropout's gradient passes through the same mask") {
  manual_seed(3);
  const auto x = ones({10, 7}, device()).requires_grad_();
  const auto incoming = counting({7, 10}).t();
  const auto y = dropout(x, 0.3);
  y.backward(incoming);

  check_close(x.grad(), y.detach() * incoming);
}

TEST_CASE("dropout that can drop nothing draws no random numbers") {
  const auto x = counting({4});
  const auto state = get_rng_state();

  check_close(dropout(x, 0.9, false), x);
  check_close(dropout(x, 0), x);
  check_close(get_rng_state(), state);
}

TEST_CASE("certain dropout gives zeros, but does not hide a NaN") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  check_values(dropout(make({1, nan, -2}), 1), {0, nan, 0});
}

TEST_CASE("dropout needs a probability") {
  const auto x = counting({4});
  CHECK_ERROR(Error, "dropout: p must be from 0 to 1, but is 1.5", dropout(x, 1.5));
  CHECK_ERROR(Error, "but is -0.1", dropout(x, -0.1, false));
  CHECK_ERROR(Error, "but is nan", dropout(x, std::numeric_limits<double>::quiet_NaN()));
}

}  // namespace devsel::test::dropout_test
