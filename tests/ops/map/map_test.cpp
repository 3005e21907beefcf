#include <cstdint>

#include "support/device.hpp"

namespace devsel::test::map_test {

TEST_CASE("map runs a user's functor on the CPU") {
  const float offset = 0.5F;
  const auto x = counting<std::int32_t>({2, 2}).cpu().t();
  check_close(map(x, [=](std::int32_t value) { return static_cast<float>(value) + offset; }),
              tensor<float>({{0.5, 2.5}, {1.5, 3.5}}));
}

TEST_CASE("map from a file that nvcc did not compile refuses a GPU tensor", "[cuda]") {
  CHECK_ERROR(DeviceError, "make it a .cu file", map(make({1}), [](float x) { return x; }));
}

TEST_CASE("map refuses to drop a gradient in silence") {
  CHECK_ERROR(Error, "a functor has no gradient",
              map(ones({1}).requires_grad_(), [](float x) { return x; }));
}

}  // namespace devsel::test::map_test
