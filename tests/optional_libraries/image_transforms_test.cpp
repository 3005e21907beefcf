#include <devsel/image.hpp>
#include <devsel/io.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::image_transforms_test {

using namespace transforms;

TEST_CASE("the transforms agree with torchvision's") {
  const StateDict expected = io::load_safetensors(file("fixtures/images/torchvision.safetensors"));
  const auto x = expected.at("x").as<std::uint8_t>().to(device());
  const Tensor<float> floats = to_float(x);
  check_close(floats, expected.at("floats"));

  check_close(resize(floats, 7), expected.at("resize"));
  check_close(resize(floats.transpose(1, 2), 7), expected.at("resize_tall"));
  check_close(resize(stack({floats * 0, floats}), 7)[1], expected.at("resize"));
  check_close(resize(floats, {13, 20}, Interpolation::bicubic), expected.at("enlarge"));
  check_close(resize(x, {5, 25}, Interpolation::nearest), expected.at("nearest_bytes"));
  // Pillow rounds after each axis, and we round once.
  check_close(resize(x, 7), expected.at("resize_bytes"), {.absolute = 1});
  check_close(resize(x, {13, 20}, Interpolation::bicubic).to<float>(), expected.at("cubic_bytes"),
              {.absolute = 0.501});

  check_close(crop(x, 2, 3, 4, 5), expected.at("crop"));
  check_close(crop(x, -2, 15, 15, 5), expected.at("crop_outside"));
  check_values(crop(x[0].unsqueeze(0), 50, -9, 1, 2), {0, 0});
  check_close(center_crop(x, {6, 11}), expected.at("center"));
  check_close(center_crop(x, {14, 19}), expected.at("center_outside"));
  check_close(horizontal_flip(x), expected.at("horizontal"));
  check_close(vertical_flip(x), expected.at("vertical"));
  check_close(normalize(floats, {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}),
              expected.at("normalize"));
}

TEST_CASE("a random crop can start anywhere, and a random flip has its probability") {
  manual_seed(0);
  std::set<std::vector<float>> crops;
  int flips = 0;
  for (int trial = 0; trial < 200; ++trial) {
    crops.insert(random_crop(counting({1, 1, 2}) + 1, {3, 2}, 1).select(1, 1).to_vector());
    flips += random_horizontal_flip(counting({1, 1, 2}), 0.25).to_vector()[0] == 1 ? 1 : 0;
  }
  CHECK(crops == std::set<std::vector<float>>{{0, 1}, {1, 2}, {2, 0}});
  CHECK(flips == Catch::Approx(50).margin(20));
}

TEST_CASE("a random resized crop keeps to its ranges of area and proportions") {
  manual_seed(0);
  // Each pixel holds its own place, and enlarging loses none, so the corners show the crop.
  const auto crop_of = [](std::int64_t rows, std::int64_t columns) {
    const RandomResizedCropOptions options{{0.2, 0.5}, {0.5, 1}, Interpolation::nearest_exact};
    const auto places = random_resized_crop(counting({1, rows, columns}), 40, options).to_vector();
    const auto across = static_cast<std::int64_t>(places.back() - places.front());
    const std::int64_t height = (across / columns) + 1;
    return std::pair{static_cast<double>(height), static_cast<double>((across % columns) + 1)};
  };
  std::vector<double> shares;
  std::vector<double> ratios;
  for (int trial = 0; trial < 60; ++trial) {
    const auto [height, width] = crop_of(40, 40);
    shares.push_back(height * width / 1600);
    ratios.push_back(width / height);
  }
  check_close({std::ranges::min(shares), std::ranges::max(shares), std::ranges::min(ratios),
               std::ranges::max(ratios)},
              {0.2, 0.5, 0.5, 1}, {.absolute = 0.05});
  CHECK(crop_of(40, 2) == std::pair{4.0, 2.0});
}

TEST_CASE("a transform names an argument that it cannot take") {
  const Tensor<float> x = counting({3, 4, 5});
  CHECK_ERROR(ShapeError, "[4, 5] is not", resize(x[0], 2));
  CHECK_ERROR(Error, "cannot be 0", resize(x, 0));
  CHECK_ERROR(Error, "the width", center_crop(x, {2, -1}));
  CHECK_ERROR(ShapeError, "does not fit", random_crop(x, 5));
  CHECK_ERROR(ShapeError, "2 values", normalize(x, {0.5, 0.5}, {1}));
  CHECK_ERROR(Error, "cannot be 0", normalize(x, {0.5}, {1, 0, 1}));
  CHECK_ERROR(Error, ".scale", random_resized_crop(x, 2, {.scale = {1, 0.5}}));
  CHECK_ERROR(Error, "1.5", random_horizontal_flip(x, 1.5));
}

}  // namespace devsel::test::image_transforms_test
