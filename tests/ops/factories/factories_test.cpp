#include <cstdint>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::factories_test {

TEST_CASE("a nested list gives its shape") {
  CHECK(make(3).shape().empty());
  CHECK(make({3}).shape() == Shape{1});
  CHECK(make({}).shape() == Shape{0});
  CHECK(make({{1}, {2}}).shape() == Shape{2, 1});
  CHECK(make({{{1, 2, 3}}, {{4, 5, 6.5}}}).to_vector() == std::vector<float>{1, 2, 3, 4, 5, 6.5});
  CHECK_ERROR(ShapeError, "ragged, with items of shape [2] and [1]", make({{1, 2}, {3}}));
  CHECK_ERROR(Error, "256 does not fit in uint8", make<std::uint8_t>({256}));
}

TEST_CASE("factories make each dtype on the device") {
  AllTypes::for_each([]<class T>() {
    const auto x = ones<T>({2, 2}, device());
    CHECK(x.device() == device());
    CHECK(x.to_vector() == std::vector<T>(4, T{1}));
    CHECK(zeros_like(x).to_vector() == std::vector<T>(4, T{0}));
    CHECK(from_vector(std::vector<T>{0, 1}, {2, 1}, device())[1].item() == T{1});
    check_values(randint<T>(1, 2, {3}, device()), {1, 1, 1});
  });
  Numbers::for_each([]<class T>() { check_values(arange<T>(1, 8, 3, device()), {1, 4, 7}); });
}

TEST_CASE("arange counts as PyTorch does") {
  check_values(arange(3, device()), {0, 1, 2});
  check_values(arange(5, 0, -2, device()), {5, 3, 1});
  check_values(arange<float>(0, 1, 0.3, device()), {0, 0.3, 0.6, 0.9});
  CHECK(arange(2, 2, device()).numel() == 0);
  CHECK_ERROR(ShapeError, "steps of 0", arange(0, 5, 0));
  CHECK_ERROR(ShapeError, "do not lead from 5 to 0", arange(5, 0));
  CHECK_ERROR(ShapeError, "too many", arange(INT64_MIN, INT64_MAX));
}

TEST_CASE("an impossible size is an error that names it") {
  constexpr std::int64_t big = std::int64_t{1} << 32;
  CHECK_ERROR(ShapeError, "zeros: shape [2, -1] has a negative size", zeros({2, -1}, device()));
  CHECK_ERROR(ShapeError, "[4294967296, 4294967296] of float32 overflows",
              empty({big, big}, device()));
  CHECK_ERROR(ShapeError, "overflows", empty({0, big, big}, device()));
  CHECK_ERROR(ShapeError, "expand: shape", make(1).expand({big, big}));
  CHECK_ERROR(ShapeError, "cannot hold the 3 elements", from_vector(std::vector{1, 2, 3}, {2, 2}));
}

TEST_CASE("running out of memory is an error that the program survives") {
  CHECK_ERROR(OutOfMemory, "requested 4.00 PiB", empty({std::int64_t{1} << 50}, device()));
  check_values(ones({2}, device()) + 1, {2, 2});
}

TEST_CASE("a borrowed tensor uses its owner's memory") {
  const auto owner = counting({4});
  borrow(owner.data_ptr(), {2, 2}, device())[1].fill_(9);
  check_values(owner, {0, 1, 9, 9});
  CHECK_ERROR(Error, "null", borrow(static_cast<float*>(nullptr), {1}));
}

TEST_CASE("an undefined tensor says so when it is used") {
  const Tensor<float> none;
  CHECK_FALSE(none.defined());
  CHECK_ERROR(Error, "undefined", none.shape());
  CHECK_ERROR(Error, "undefined", none + 1);
  CHECK_ERROR(Error, "undefined", make({1}).copy_(none));
}

TEST_CASE("arange gives floats if any argument is one") {
  check_close(arange(0, 5, 1.5, device()), make<float>({0, 1.5, 3, 4.5}));
  check_close(arange(2.5, device()), make<float>({0, 1, 2}));
}

template <class Index>
constexpr bool indexes = requires(Tensor<float> x, Index index) { x[index]; };
template <class Dim>
constexpr bool names_a_dimension = requires(Tensor<float> x, Dim dim) { sum(x, dim); };
static_assert(indexes<std::size_t> && !indexes<double>);
static_assert(names_a_dimension<int> && !names_a_dimension<double> && !names_a_dimension<bool>);

TEST_CASE("sizes may be of any integer type and need no braces") {
  const std::vector<std::size_t> sizes{2, 3};
  const auto x = zeros(sizes, device());
  CHECK(x.reshape({sizes[1], -1}).shape() == Shape{3, 2});
  CHECK(x.view(-1).shape() == Shape{6});
  CHECK(x.permute(1, 0).shape() == Shape{3, 2});
  CHECK(x.slice(1, 1, {}).size(1) == 2);
  CHECK(x.slice(1, 1, SIZE_MAX).size(1) == 2);
  CHECK(nn::Linear<float>{sizes[0], sizes[1]}.weight.shape() == Shape{3, 2});
}

}  // namespace devsel::test::factories_test
