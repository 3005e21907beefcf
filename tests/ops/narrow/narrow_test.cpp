#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/device.hpp"
#include "support/process.hpp"

namespace devsel::test::narrow_test {

using Narrows = detail::TypeList<Half, BFloat16, Int8Blocks>;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Multiples of 1/64 that every narrow type holds exactly, as each block has a -127/64.
Tensor<float> exact_weights(std::int64_t rows, std::int64_t columns) {
  const auto steps = randint(-127, 128, {rows, columns}, "cpu").to<float>();
  steps.slice(1, 0, columns, 32).fill_(-127);
  return steps / 64;
}

template <class W>
auto narrowed(const Tensor<float>& weights) {
  if constexpr (HalfPrecision<W>) {
    return weights.to<W>();
  } else {
    return Int8Blocks{weights};
  }
}

/// The definition, in double.
std::vector<double> product_of(const Tensor<float>& x, const Tensor<float>& weights,
                               const Tensor<float>& bias) {
  const auto a = values_of(x);
  const auto b = values_of(weights);
  const auto columns = static_cast<std::size_t>(x.size(1));
  std::vector<double> out;
  for (std::size_t sample = 0; std::cmp_less(sample, x.size(0)); ++sample) {
    for (std::size_t row = 0; const double offset : values_of(bias)) {
      double total = offset;
      for (std::size_t i = 0; i < columns; ++i)
        total += a[(sample * columns) + i] * b[(row * columns) + i];
      out.push_back(total);
      ++row;
    }
  }
  return out;
}

TEST_CASE("a product with narrow weights is the definition's, for every remainder of a tile") {
  const auto [count, rows, columns] = GENERATE(table<int, int, int>({{1, 1, 1},
                                                                     {1, 9, 300},
                                                                     {3, 4, 64},
                                                                     {7, 5, 33},
                                                                     {8, 6, 32},
                                                                     {17, 13, 70},
                                                                     {70, 7, 31},
                                                                     {20, 67, 5},
                                                                     {0, 3, 5},
                                                                     {2, 0, 5},
                                                                     {2, 3, 0},
                                                                     {9, 3, 0}}));
  CAPTURE(count, rows, columns);
  manual_seed(1);
  const auto weights = exact_weights(rows, columns);
  const auto x = rand({columns, count}, device()).t() - 0.5F;
  const auto bias = randn({rows}, device());

  Narrows::for_each([&]<class W>() {
    // With 8-bit weights, x is rounded to 16 bits, which moves each of its terms by at most this.
    const double each = HalfPrecision<W> ? 1e-7 : 2 * 0.25 / 32767;
    const auto actual = linear(x, narrowed<W>(weights.to(device())), bias);
    CHECK(actual.shape() == Shape{x.size(0), weights.size(0)});
    check_close(values_of(actual), product_of(x, weights, bias),
                {1e-6, each * static_cast<double>(x.size(1))});
  });
}

TEST_CASE(
    "a large product takes its samples in several runs, and is the same on any number of threads") {
  manual_seed(2);
  const auto weights = exact_weights(20, 3100);
  const auto x = randn({GENERATE(2, 70), 3100}, "cpu");
  Narrows::for_each([&]<class W>() {
    const auto on_threads = [&](int count) {
      const ThreadCount threads{count};
      return linear(x, narrowed<W>(weights));
    };
    CHECK(equal(on_threads(1), on_threads(3)));
    CHECK(allclose(on_threads(3), linear(x, weights), 0, 1e-2));
  });
}

TEST_CASE("Autocast rounds the input of a layer whose weights have its type") {
  manual_seed(4);
  const auto weights = exact_weights(20, GENERATE(6, 7));
  const auto x = randn({GENERATE(2, 70), weights.size(1)}, device());
  const auto rounded = linear(x.to<BFloat16>().to<float>(), weights.to(device()));
  const auto exact = linear(x, weights.to(device()));

  const Autocast autocast;
  check_close(linear(x, weights.to<BFloat16>().to(device())), rounded, {0, 1e-3});
  check_close(linear(x, weights.to<Half>().to(device())), exact, {0, 1e-3});
}

TEST_CASE("quantising keeps each weight within half a step of its block's largest over 127") {
  manual_seed(3);
  const auto sizes = make({1e-30F, 1e-4F, 1, 1e30F}).view({4, 1, 1}) * make({1, 1000}).view({2, 1});
  const auto weights = (randn({4, 2, 32}, device()) * sizes).view({4, 64});
  const Int8Blocks blocks{weights};
  CHECK(blocks.shape() == Shape{4, 64});
  CHECK(blocks.bytes().shape() == Shape{4, 68});

  const auto errors = amax(abs(blocks.to<float>() - weights).view({4, 2, 32}), -1);
  const auto steps = amax(abs(weights).view({4, 2, 32}), -1) / 127;
  CHECK(all(errors <= steps * 0.505F).item());  // The scale is rounded up to 8 bits.
}

TEST_CASE("quantised bytes are each row's scales, and then its values") {
  const auto bytes = Int8Blocks{make({{-127, 0.4F, 2.5F}})}.bytes().to_vector();
  std::vector<std::uint8_t> expected{0x80, 0x3F, 0x81, 0, 2};
  expected.resize(34);
  CHECK(bytes == expected);
  check_values(Int8Blocks{zeros({1, 3}, device())}.to<float>(), {0, 0, 0});
}

TEST_CASE("gradients pass through narrow weights to the input and the bias") {
  const auto weights = make({{-127, 1, 2}, {3, -127, 5}});
  Narrows::for_each([&]<class W>() {
    const auto x = ones({2, 1, 3}, device()).requires_grad_();
    const auto bias = zeros({2}, device()).requires_grad_();
    linear(x, narrowed<W>(weights), bias).backward(make({{{1, 0}}, {{2, 1}}}));
    check_values(x.grad(), {-127, 1, 2, -251, -125, 9});
    check_values(bias.grad(), {3, 1});
  });
}

TEST_CASE("a sample that is not finite spoils its own results alone") {
  const auto x = ones({GENERATE(2, 9), 40}, device());
  x[1][35].fill_(GENERATE(+infinity, std::numeric_limits<float>::quiet_NaN()));
  Narrows::for_each([&]<class W>() {
    const auto out = linear(x, narrowed<W>(ones({1, 40}, device())));
    CHECK(nonzero(!isfinite(out.flatten())).to_vector() == std::vector<std::int64_t>{1});
  });
}

TEST_CASE("an embedding reads rows of narrow weights") {
  const auto weights = make({{-127, 1}, {2, 127}});
  Narrows::for_each([&]<class W>() {
    const auto rows = embedding(make<std::int64_t>({{1, 1, 0}}), narrowed<W>(weights));
    CHECK(rows.shape() == Shape{1, 3, 2});
    check_values(rows.template to<float>(), {2, 127, 2, 127, -127, 1});
    CHECK_THROWS_AS(embedding(make<std::int64_t>({2}), narrowed<W>(weights)).to_vector(),
                    ShapeError);
  });
}

TEST_CASE("narrow weights that do not fit are explained") {
  const Int8Blocks weights{ones({2, 3}, device())};
  CHECK_ERROR(ShapeError, "an input of shape [4]", linear(ones({4}, device()), weights));
  CHECK_ERROR(ShapeError, "a bias of shape [3]",
              linear(ones({3}, device()), weights, ones({3}, device())));
  CHECK_ERROR(ShapeError, "must be a matrix", Int8Blocks{ones({3}, device())});
  CHECK_ERROR(Error, "a weight is not finite", Int8Blocks{make({{1, infinity}})});
  CHECK_ERROR(Error, "a weight is not finite", Int8Blocks{make({{1, 0}}) / 0});
}

}  // namespace devsel::test::narrow_test
