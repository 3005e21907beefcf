#include <devsel/eigen.hpp>

#include <memory>
#include <utility>

#include "support/device.hpp"

namespace devsel::test::eigen_test {

Eigen::MatrixXf two_by_three() { return Eigen::MatrixXf{{1, 2, 3}, {4, 5, 6}}; }
Tensor<float> on_cpu(const Shape& shape) { return counting(shape).cpu(); }

TEST_CASE("a tensor shares the memory of an Eigen matrix of either order, or of a part of one") {
  Eigen::MatrixXf matrix = two_by_three();
  const Tensor<float> whole = borrow(matrix);
  CHECK(whole.data_ptr() == matrix.data());
  CHECK(whole.shape() == Shape{2, 3});
  check_values(whole.to(device()) * 2, {2, 4, 6, 8, 10, 12});

  check_values(borrow(matrix.transpose()), {1, 4, 2, 5, 3, 6});
  check_values(borrow(matrix.rightCols(2)), {2, 3, 5, 6});
  check_values(borrow(matrix.diagonal()), {1, 5});
  CHECK(borrow(matrix.row(1)).shape() == Shape{3});
  borrow(matrix.row(1)).fill_(9);
  CHECK(matrix == Eigen::MatrixXf{{1, 2, 3}, {9, 9, 9}});

  Eigen::Array<int, 2, 2, Eigen::RowMajor> array{{1, 2}, {3, 4}};
  CHECK(borrow(array).is_contiguous());
  check_values(borrow(array.col(1)), {2, 4});
  CHECK_ERROR(ShapeError, "gaps", borrow(matrix.row(1).transpose().reshaped(1, 3)));
  CHECK(from_eigen(Eigen::MatrixXd(0, 3)).shape() == Shape{0, 3});
  CHECK_ERROR(ShapeError, "stride",
              borrow(Eigen::Map<Eigen::Vector2f, 0, Eigen::InnerStride<>>{
                  matrix.data() + 1, Eigen::InnerStride<>{-1}}));
}

TEST_CASE("a tensor over a const Eigen matrix cannot be written") {
  const Eigen::MatrixXf matrix = two_by_three();
  CHECK_ERROR(Error, "read-only", borrow(matrix).fill_(0));
  CHECK_ERROR(Error, "read-only", borrow(matrix.col(0)).fill_(0));
  CHECK_ERROR(Error, "read-only", to_eigen(borrow(matrix)));
  CHECK(to_const_eigen(borrow(matrix)) == matrix);
}

TEST_CASE("a tensor keeps a moved, temporary or shared Eigen matrix alive") {
  Eigen::MatrixXf matrix = two_by_three();
  const float* address = matrix.data();
  const Tensor<float> moved = from_eigen(std::move(matrix));
  CHECK(moved.data_ptr() == address);

  const Tensor<float> product = from_eigen((two_by_three() * Eigen::Vector3f::Ones()).eval());
  check_values(product.add_(1), {7, 16});

  auto shared = std::make_shared<Eigen::Vector2d>(1, 2);
  const std::weak_ptr<Eigen::Vector2d> watcher = shared;
  Tensor<double> last = from_eigen(std::exchange(shared, {}))[1];
  CHECK(!watcher.expired());
  CHECK(last.item() == 2);
  last = {};
  CHECK(watcher.expired());
}

TEST_CASE("an Eigen view follows a tensor's strides, and writes to it") {
  const Tensor<float> x = on_cpu({3, 4});
  auto view = to_eigen(x.slice(1, 1, {}, 2).t());
  CHECK(view == Eigen::MatrixXf{{1, 5, 9}, {3, 7, 11}});
  CHECK(Eigen::MatrixXf{view * view.transpose()} == Eigen::MatrixXf{{107, 137}, {137, 179}});

  view = two_by_three() * 10;
  check_values(x[1], {4, 20, 6, 50});
  CHECK(to_eigen(x.select(1, 0)) == Eigen::Vector3f{0, 4, 8});

  auto first_row = to_eigen(x[0]);
  first_row = to_eigen(x[1]);
  check_values(x[0], {4, 20, 6, 50});
  CHECK(first_row.data() == x.data_ptr());
}

TEST_CASE("an Eigen view keeps its tensor's memory alive") {
  float values[] = {1, 2};
  bool is_freed = false;
  {
    const auto copy = [&] {
      const auto view = to_eigen(borrow(values, {2}, "cpu", [&](float*) { is_freed = true; }));
      return from_eigen(view);
    }();
    CHECK(!is_freed);
    check_values(copy, {1, 2});
  }
  CHECK(is_freed);
}

TEST_CASE("16-bit floats become Eigen's own") {
  CHECK(to_eigen(on_cpu({3}).to<Half>())(2, 0) == Eigen::half{2});
  check_close(from_eigen(two_by_three().cast<Eigen::bfloat16>().eval()),
              (on_cpu({2, 3}) + 1).to<BFloat16>());
}

TEST_CASE("a tensor that Eigen cannot safely view is refused") {
  CHECK_ERROR(ShapeError, "[2, 2, 2]", to_eigen(on_cpu({2, 2, 2})));
  CHECK_ERROR(ShapeError, "overlap", to_const_eigen(on_cpu({2}).expand(2, 2)));
  CHECK_ERROR(DeviceError, "meta", to_eigen(zeros({2}, "meta")));
  CHECK_ERROR(Error, "detach", to_eigen(on_cpu({2}).requires_grad_()));
  CHECK(to_const_eigen(on_cpu({3}).requires_grad_()).sum() == 3);
}

TEST_CASE("an Eigen view waits for a copy into pinned memory, and refuses a GPU's", "[cuda]") {
  const Tensor<float> pinned = zeros({3}, "cpu").pin_memory();
  pinned.copy_(counting({3}) + 1, non_blocking);
  CHECK(to_eigen(pinned).sum() == 6);
  CHECK_ERROR(DeviceError, ".cpu()", to_eigen(counting({3})));
}

}  // namespace devsel::test::eigen_test
