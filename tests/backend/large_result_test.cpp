#include <cstdint>

#include "support/device.hpp"

// The CPU writes a large result past its cache, and a small part of one in the ordinary way.

namespace devsel::test::large_result_test {

template <class Op>
void check_like_its_parts(const Tensor<float>& x, Op op) {
  const auto whole = op(x);
  const auto bytes = static_cast<std::int64_t>(whole.nbytes());
  REQUIRE(detail::cpu::bypasses_cache(bytes) == detail::cpu::bypasses_cache(INT64_MAX));
  REQUIRE_FALSE(detail::cpu::bypasses_cache(bytes / 10));

  const std::int64_t rows = x.size(0) / 10;
  for (std::int64_t top = 0; top < x.size(0); top += rows) {
    CHECK(equal(whole.narrow(0, top, rows), op(x.narrow(0, top, rows))));
  }
}

TEST_CASE("a result too large for the cache has the same values") {
  // An odd width starts the rows at every place in a cache line.
  const auto row = arange<float>(1031, "cpu") / 64;
  const auto x = arange<float>(4100, "cpu").unsqueeze(1) / 1024 - row;

  check_like_its_parts(x, [](const auto& rows) { return rows * rows; });
  check_like_its_parts(x, [&](const auto& rows) { return (rows + row) * 2; });
  check_like_its_parts(x, [](const auto& rows) { return softmax(rows, 1); });
  check_like_its_parts(x, [&](const auto& rows) { return layer_norm(rows, {1031}, row); });
}

}  // namespace devsel::test::large_result_test
