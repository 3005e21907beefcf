#include <cstdint>
#include <cstring>

#include <devsel/freeze/launched.hpp>

#include "support/device.hpp"

namespace devsel::test::launched_test {

struct Padded {
  DType dtype;
  void* data;
  float factor;
};

TEST_CASE("a small field is not taken for a pointer, whatever its padding holds") {
  detail::freezing::Launched launched;
  void* const stand_in = launched.add({{}, {}, DType::float32, detail::Access::read, 8});

  Padded kernel{};
  void* const old[] = {stand_in, stand_in, stand_in};
  std::memcpy(&kernel, static_cast<const void*>(old), sizeof kernel);
  kernel.dtype = DType::float32;
  kernel.factor = 0.3F;

  const auto copy =
      launched.with_addresses("op", {&kernel, sizeof kernel, 0, nullptr, nullptr, {}},
                              [](const auto& /*operand*/) { return std::uintptr_t{0x1240}; });
  CHECK(copy.at<Padded>(0).dtype == DType::float32);
  CHECK(copy.at<Padded>(0).factor == 0.3F);
  CHECK(reinterpret_cast<std::uintptr_t>(copy.at<Padded>(0).data) == 0x1248);
}

}  // namespace devsel::test::launched_test
