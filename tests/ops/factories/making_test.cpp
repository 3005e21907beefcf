#include <array>
#include <cstdint>
#include <span>

#include "support/device.hpp"

namespace devsel::test::making_test {

TEMPLATE_TEST_CASE("linspace has exact ends", "", float, double) {
  check_values(linspace<TestType>(1, 0, 5, device()), {1, 0.75, 0.5, 0.25, 0});
  check_values(linspace<TestType>(3, 9, 1, device()), {3});
  CHECK(linspace<TestType>(0.1, 0.7, 8, device())[-1].item() == static_cast<TestType>(0.7));
  CHECK(linspace<TestType>(0, 1, 0, device()).numel() == 0);
}

TEST_CASE("eye, empty_strided and resize_ give PyTorch's shapes and values") {
  check_values(eye<bool>(2, 3, device()), {1, 0, 0, 0, 1, 0});
  CHECK(eye(0, device()).shape() == Shape{0, 0});
  CHECK(empty_strided({2, 3}, {1, 4}, device()).strides() == Shape{1, 4});

  auto x = counting({2, 2});
  check_values(x.resize_({3}), {0, 1, 2});
  check_values(x.resize_({2, 3})[0], {0, 1, 2});
}

TEST_CASE("from_vector copies any contiguous range") {
  const std::array<double, 4> values{1, 2, 3, 4};
  const std::int32_t plain[] = {5, 6};
  check_close(from_vector(values, {2, -1}, device()), tensor<double>({{1, 2}, {3, 4}}));
  check_values(from_vector<double>(std::span{values}.subspan(2)), {3, 4});
  check_close(from_vector(plain), tensor<std::int32_t>({5, 6}));
}

TEST_CASE("borrow takes strides, on any device") {
  const auto memory = counting({6});
  const auto columns = borrow(memory.data_ptr(), {2, 2}, {1, 3}, device());
  columns += 10;
  check_values(columns, {10, 13, 11, 14});
  check_values(memory, {10, 11, 2, 13, 14, 5});
  CHECK_ERROR(ShapeError, "borrow: strides [-1]", borrow(memory.data_ptr(), {2}, {-1}, device()));
}

TEST_CASE("borrowed const data can be read and not written") {
  const float values[] = {1, 2};
  const Tensor<float> x = borrow(values, {2});
  check_values(x * 2, {2, 4});
  CHECK_ERROR(Error, "read-only", x[0].zero_());
}

TEST_CASE("a deleter runs once, after the last view or a failure") {
  float value = 1;
  int deletions = 0;
  const auto deleter = [&](float* data) { deletions += data == &value ? 1 : 100; };

  Tensor<float> view = borrow(&value, {1}, {1}, "cpu", deleter)[0];
  CHECK(deletions == 0);
  view = {};
  CHECK(deletions == 1);
  CHECK_ERROR(ShapeError, "negative", borrow(&value, {-1}, "cpu", deleter));
  CHECK(deletions == 2);
}

}  // namespace devsel::test::making_test
