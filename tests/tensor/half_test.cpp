#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::half_test {

template <class T>
constexpr int fraction_bits = std::same_as<T, Half> ? 10 : 7;

template <class T>
constexpr int infinity_bits = 0x7FFF >> fraction_bits<T> << fraction_bits<T>;

/// The value of positive bits, by IEEE 754's formula. Infinity's give the power of two in its
/// place.
template <class T>
double magnitude_of(int bits) {
  const int bias = (1 << (14 - fraction_bits<T>)) - 1;
  const int exponent = bits >> fraction_bits<T>;
  const double fraction = std::ldexp(bits % (1 << fraction_bits<T>), -fraction_bits<T>);
  return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
}

TEMPLATE_TEST_CASE("every half widens exactly", "", Half, BFloat16) {
  std::vector<TestType> halves;
  std::vector<double> expected;
  for (int bits = 0; bits <= 0xFFFF; ++bits) {
    const int positive = bits & 0x7FFF;
    double value = magnitude_of<TestType>(positive);
    if (positive == infinity_bits<TestType>) value = std::numeric_limits<double>::infinity();
    if (positive > infinity_bits<TestType>) value = std::numeric_limits<double>::quiet_NaN();

    halves.push_back(std::bit_cast<TestType>(static_cast<std::uint16_t>(bits)));
    expected.push_back(bits == positive ? value : -value);
  }
  const auto floats = from_vector(halves, {-1}, device()).template to<float>();
  check_close(values_of(floats), expected, {});
  CHECK(std::signbit(floats[0x8000].item()));
}

TEMPLATE_TEST_CASE("a float narrows to the nearest half or in a tie to the even one", "", Half,
                   BFloat16) {
  std::vector<float> floats;
  std::vector<double> expected;
  const auto expect = [&](float value, int bits) {
    floats.push_back(value);
    expected.push_back(bits);
  };
  for (int bits = 0; bits < infinity_bits<TestType>; ++bits) {
    const double low = magnitude_of<TestType>(bits);
    const auto tie = static_cast<float>((low + magnitude_of<TestType>(bits + 1)) / 2);
    expect(std::nextafter(tie, 0.0F), bits);
    expect(-tie, 0x8000 + bits + (bits % 2));
    expect(std::nextafter(tie, std::numeric_limits<float>::infinity()), bits + 1);
  }
  expect(std::numeric_limits<float>::max(), infinity_bits<TestType>);
  expect(std::numeric_limits<float>::infinity(), infinity_bits<TestType>);

  std::vector<double> actual;
  for (const TestType half : from_vector(floats, {-1}, device()).to<TestType>().to_vector()) {
    actual.push_back(std::bit_cast<std::uint16_t>(half));
  }
  check_close(actual, expected, {});

  // Dropping this NaN's low bits would leave infinity.
  const auto nan = full({1}, std::bit_cast<float>(0x7F80'0001U), device());
  CHECK(std::isnan(values_of(nan.to<TestType>()).front()));
}

TEMPLATE_TEST_CASE("halves are viewed and copied like any other elements", "", Half, BFloat16) {
  const auto x = tensor<TestType>({{1, 2, 3}, {4, 5, -6.5}}).to(device());
  CHECK(x.nbytes() == 12);
  check_values(x.t().contiguous().cpu(), {1, 4, 2, 5, 3, -6.5});
  check_values(cat({x[1], x[0]}), {4, 5, -6.5, 1, 2, 3});
  check_values(index_select(x, 1, make<std::int64_t>({2, 0})), {3, 1, -6.5, 4});
  check_values(x.t().template to<std::int64_t>(), {1, 4, 2, 5, 3, -6});
  check_values(AnyTensor{x[0]}.to<Half>().to<BFloat16>().to<double>(), {1, 2, 3});

  x.select(1, 1).fill_(0.25);
  check_values(x, {1, 0.25, 3, 4, 0.25, -6.5});
}

TEST_CASE("halves print as in PyTorch") {
  CHECK(tensor<Half>({0.1, 2}).str() == "tensor([0.1000, 2.0000], dtype=torch.float16)");
  CHECK(tensor<BFloat16>({0.1, 2}).str() == "tensor([0.1001, 2.0000], dtype=torch.bfloat16)");
  CHECK(fmt::format("{:.2f}", Half{1.5}) == "1.50");
}

TEST_CASE("the limits of halves are those of torch.finfo") {
  using Ieee = std::numeric_limits<Half>;
  using Brain = std::numeric_limits<BFloat16>;
  check_values(tensor<Half>({Ieee::max(), Ieee::lowest()}), {65504, -65504});
  CHECK(static_cast<float>(Ieee::min()) == 0x1p-14F);
  CHECK(static_cast<float>(Ieee::epsilon()) == 0x1p-10F);
  CHECK(static_cast<float>(Brain::max()) == 0x1.fep127F);
  CHECK(static_cast<float>(Brain::epsilon()) == 0x1p-7F);
  CHECK(std::isinf(static_cast<float>(Ieee::infinity())));
  CHECK(std::isnan(static_cast<float>(Brain::quiet_NaN())));
}

TEST_CASE("a gradient returns through a conversion in its source's type") {
  const auto x = make({1, 2}).requires_grad_();
  const auto y = x.to<BFloat16>();
  y.retain_grad();
  sum((y * y).to<Half>()).backward();
  check_close(x.grad(), make({2, 4}));
  check_close(y.grad(), make<BFloat16>({2, 4}));
}

TEST_CASE("a checkpoint of halves loads into a model of floats") {
  auto layer = nn::Linear<float>{2, 1}.to(device());
  layer.load_state_dict({{"weight", tensor<Half>({{1.5, -2}})}, {"bias", tensor<BFloat16>({3})}});
  check_values(layer(make({{2, 1}})), {4});
}

}  // namespace devsel::test::half_test
