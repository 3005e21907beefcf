#include <devsel/opencv.hpp>

#include <cstdint>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::opencv_test {

template <class T = float>
Tensor<T> on_cpu(const Shape& shape) {
  return counting<T>(shape).cpu();
}

TEST_CASE("a tensor shares the memory of a Mat, or of a region of one") {
  cv::Mat_<cv::Vec3b> image(3, 4, cv::Vec3b{1, 2, 3});
  image(2, 1) = {7, 8, 9};
  const auto region = from_opencv(image(cv::Rect{1, 1, 2, 2})).as<std::uint8_t>();
  CHECK(region.shape() == Shape{2, 2, 3});
  check_values(region.to(device()) + 1, {2, 3, 4, 2, 3, 4, 8, 9, 10, 2, 3, 4});

  region[0][1].fill_(50);
  CHECK(image(1, 2) == cv::Vec3b{50, 50, 50});
  CHECK(from_opencv(cv::Mat(2, 5, CV_64FC1)).shape() == Shape{2, 5});
  CHECK(from_opencv(cv::Mat(std::vector{1, 3, 4, 5}, CV_32F)).shape() == Shape{1, 3, 4, 5});
}

TEST_CASE("a tensor keeps its Mat's memory alive") {
  const cv::Mat mat(2, 1, CV_32S, cv::Scalar{7});
  AnyTensor tensor = from_opencv(mat);
  CHECK(mat.u->refcount == 2);
  tensor = {};
  CHECK(mat.u->refcount == 1);
  check_values(from_opencv(cv::Mat(2, 1, CV_8S, cv::Scalar{-7})), {-7, -7});
}

TEST_CASE("a Mat follows a tensor's rows and channels, and writes to it") {
  const Tensor<float> x = on_cpu({4, 3, 2});
  cv::Mat mat = to_opencv(x.slice(0, 1, {}, 2).slice(1, 1));
  CHECK(mat.type() == CV_32FC2);
  CHECK(mat.size() == cv::Size{2, 2});
  CHECK(mat.at<cv::Vec2f>(1, 0) == cv::Vec2f{20, 21});
  mat += cv::Scalar{100, 200};
  check_values(x[1], {6, 7, 108, 209, 110, 211});

  const cv::Mat column = to_opencv(on_cpu<double>({3, 2}).select(1, 1));
  CHECK(column.size() == cv::Size{1, 3});
  CHECK(cv::sum(column)[0] == 9);
  CHECK(to_opencv(on_cpu({1, 2, 3, 4})).at<float>(cv::Vec4i{0, 1, 2, 1}) == 21);
  CHECK(to_opencv(on_cpu({0, 3})).empty());
  check_close(from_opencv(to_opencv(x.to<Half>())), x.to<Half>());
}

TEST_CASE("a Mat and its copies keep a tensor's memory alive") {
  float values[] = {1, 2, 3, 4};
  bool is_freed = false;
  cv::Mat row = to_opencv(borrow(values, {2, 2}, "cpu", [&](float*) { is_freed = true; })).row(1);
  CHECK(!is_freed);
  CHECK(cv::sum(row)[0] == 7);

  row.create(5, 5, CV_8U);
  CHECK(is_freed);
}

TEST_CASE("what the other side cannot hold is refused") {
  CHECK_ERROR(Error, "imread", from_opencv(cv::Mat{}));
  CHECK_ERROR(Error, "CV_16U", from_opencv(cv::Mat(2, 2, CV_16UC3)));
  CHECK_ERROR(Error, "int64", to_opencv(on_cpu<std::int64_t>({2})));
  CHECK_ERROR(ShapeError, "contiguous", to_opencv(on_cpu({2, 3}).t()));
  CHECK_ERROR(ShapeError, "contiguous", to_opencv(on_cpu({3, 4, 5}).permute(1, 2, 0)));
  CHECK_ERROR(ShapeError, "contiguous", to_opencv(on_cpu({2, 2, 4}).slice(2, 0, 3)));
  CHECK_ERROR(ShapeError, "600 channels", to_opencv(on_cpu({1, 1, 600})));
  CHECK_ERROR(Error, "detach", to_opencv(on_cpu({2}).requires_grad_()));
}

}  // namespace devsel::test::opencv_test
