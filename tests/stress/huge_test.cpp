// Tensors of more than 2^31 elements; on a GPU, which has the speed, of more than 2^32. Most hold
// ones, since fresh pages hold zeros, and differ only where a 32-bit index would not reach.
// DEVSEL_TEST_EDGE_BITS, of at least 16, shrinks them so that the simulator can take a GPU's path.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <devsel/backend/common/philox.hpp>
#include <devsel/ops/random/generator.hpp>

#include "stress/common.hpp"

namespace devsel::test::stress::huge_test {

using Byte = std::uint8_t;
using Integers = std::vector<std::int64_t>;

int edge_bits() {
  const std::string bits{detail::environment("DEVSEL_TEST_EDGE_BITS")};
  if (!bits.empty()) return std::stoi(bits);
  return device().is_cuda() ? 32 : 31;
}

/// A matrix whose last two rows lie past the edge.
struct Size {
  std::int64_t edge = std::int64_t{1} << edge_bits();
  std::int64_t columns = std::min<std::int64_t>(1 << 15, edge / 256);
  std::int64_t rows = (edge / columns) + 2;
  std::int64_t count = rows * columns;
};

/// Ones, but for a 7 just before the edge, a 9 five past it, and a 4 at the end.
template <class T = Byte>
Tensor<T> marked(const Size& size) {
  const auto x = ones<T>({size.count}, device());
  x[size.edge - 1].fill_(7);
  x[size.edge + 5].fill_(9);
  x[-1].fill_(4);
  REQUIRE(x.device() == device());
  return x;
}

constexpr std::int64_t marks_add = 6 + 8 + 3;

/// Checks the first element, and then those in the places of the marks.
void check_marks(const AnyTensor& x, const Size& size, const std::vector<double>& expected) {
  REQUIRE(x.numel() == size.count);
  std::vector<double> found;
  for (const std::int64_t place : Integers{0, size.edge - 1, size.edge + 5, size.count - 1}) {
    found.push_back(values_of(x.flatten()[place]).at(0));
  }
  check_close(found, expected, Tolerance::of(x.dtype()));
}

TEST_CASE("a huge tensor is filled and viewed and printed and indexed and reduced", "[huge]") {
  const Size size;
  const auto x = marked(size);
  const auto matrix = x.view(size.rows, size.columns);

  check_marks(x.cpu(), size, {1, 7, 9, 4});
  check_values(x.slice(0, 5, size.count, size.edge).clone(), {1, 9});
  check_values(matrix.t()[5].slice(0, -3), {1, 9, 1});
  check_contains(x.str(), "tensor([1, 1, 1,  ..., 1, 1, 4]");
  check_contains(matrix.str(), "[1, 1, 1,  ..., 1, 1, 4]]");

  const auto places = from_vector(Integers{size.edge + 5, 5, size.count - 1}, {3}, device());
  check_values(index_select(x, 0, places), {9, 1, 4});
  check_values(gather(matrix, 0, full<std::int64_t>({1, 6}, size.rows - 2, device())),
               {1, 1, 1, 1, 1, 9});

  CHECK(sum(x).item() == size.count + marks_add);
  CHECK(argmax(x).item() == size.edge + 5);
  check_values(amax(matrix, 1).slice(0, -4), {1, 7, 9, 4});
  check_values(amax(matrix, 0).slice(0, 4, 7), {1, 9, 1});
}

TEST_CASE("elementwise ops and casts reach every element of a huge tensor", "[huge]") {
  const Size size;
  const auto x = marked(size);
  check_marks(x == 9, size, {0, 0, 1, 0});

  const auto matrix = x.view(size.rows, size.columns);
  matrix -= arange<Byte>(size.rows, device()).unsqueeze(1);  // The last rows lose 255, 0 and 1.
  check_marks(x, size, {1, 8, 9, 3});

  // Every 256th row is now zero.
  const auto nonzero = x.to<bool>().view(size.rows, size.columns);
  CHECK(sum(nonzero.select(1, 9)).item() == size.rows - (size.rows / 256) - 1);
  check_values(nonzero[-1].slice(0, -2), {0, 1});
}

TEST_CASE("a huge tensor is copied in another order and joined and gathered", "[huge]") {
  const Size size;
  const auto x = marked(size);
  const auto matrix = x.view(size.rows, size.columns);

  const auto swapped = x.view(size.rows / 2, 2, size.columns).transpose(0, 1);
  check_values(swapped.contiguous().select(1, -1).select(1, 5), {9, 1});
  check_values(cat({x, make<Byte>({5, 6})}).slice(0, -4), {1, 4, 5, 6});

  const auto backwards = arange(size.rows - 1, -1, -1, device());
  x[2].fill_(3);
  const auto flipped = index_select(matrix, 0, backwards);
  check_values(flipped[1].slice(0, 4, 7), {1, 9, 1});
  check_values(flipped[-1].slice(0, 0, 4), {1, 1, 3, 1});
}

TEST_CASE("a huge matrix is transposed", "[.][vast]") {
  const Size size;
  const auto check_transposed = [&](const auto& x) {
    const auto flipped = x.view(size.rows, size.columns).t().contiguous();
    check_values(flipped[5].slice(0, -3), {1, 9, 1});
    check_values(flipped[-1].slice(0, -4), {1, 7, 1, 4});
  };
  check_transposed(marked(size));
  if (device().is_cuda()) check_transposed(marked<float>(size));  // It has a kernel of its own.
}

TEST_CASE("random numbers and ranges do not start again in a huge tensor", "[.][vast]") {
  const Size size;
  manual_seed(7);
  const auto random = randint<Byte>(251, {size.count}, device());
  const auto range = arange<Byte>(0, size.count * 3, 3, device());

  // Philox itself is checked against its published answers elsewhere.
  const detail::RandomSequence philox{7, 0};
  for (std::int64_t i = size.edge - 8; i < size.count; i += 4099) {
    CHECK(random[i].item() == philox.at(i).low % 251);
    CHECK(range[i].item() == i * 3 % 256);
  }
}

TEST_CASE("a running sum counts a huge tensor's elements", "[.][vast]") {
  const Size size;
  const auto edge = static_cast<double>(size.edge);
  check_marks(cumsum(ones<bool>({1}, device()).expand({size.count}), 0), size,
              {1, edge, edge + 6, static_cast<double>(size.count)});
}

TEST_CASE("a huge matrix of floats is multiplied and averaged and pooled", "[.][vast]") {
  const Size size;
  const auto matrix = marked<float>(size).view(size.rows, size.columns);
  const auto width = static_cast<double>(size.columns);
  const auto height = static_cast<double>(size.rows);

  check_values(matmul(matrix, ones({size.columns, 1}, device())).slice(0, -4),
               {width, width + 6, width + 8, width + 3});
  check_values(matmul(ones({1, size.rows}, device()), matrix).slice(1, 4, 7),
               {height, height + 8, height});
  const auto count = static_cast<double>(size.count);
  CHECK(mean(matrix).item() == static_cast<float>((count + marks_add) / count));
  CHECK(argmax(matrix).item() == size.edge + 5);

  const auto image = matrix.view(1, 1, size.rows, size.columns);
  check_values(max_pool2d(image, 2)[0][0][-1].slice(0, 1, 4), {1, 9, 1});

  const auto images = matrix.view(size.rows, 1, size.columns / 64, 64);
  const auto sums = conv2d(images, ones({1, 1, 4, 4}, device()), {}, {.stride = 4});
  check_values(sums[-2].flatten().slice(0, 0, 3), {16, 24, 16});
}

TEST_CASE("softmax and index_add reach the end of a huge tensor", "[.][vast]") {
  const Size size;
  const auto x = marked<float>(size);
  const double rest = static_cast<double>(size.columns) - 1;
  const double peak = std::exp(8.0) / (std::exp(8.0) + rest);
  check_values(softmax(x.view(size.rows, size.columns), 1)[-2][5], {peak});

  const auto places = from_vector(Integers{size.edge + 5, size.edge + 5}, {2}, device());
  check_marks(index_add(x, 0, places, make({10, 20})), size, {1, 7, 39, 4});
}

}  // namespace devsel::test::stress::huge_test
