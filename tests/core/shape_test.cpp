#include <cstdint>
#include <vector>

#include <devsel/core/byte_size.hpp>
#include <devsel/core/shape.hpp>

#include "support/catch.hpp"

namespace devsel::test::shape_test {

TEST_CASE("a shape checks its indices and its length") {
  const Shape shape{2, 3};
  CHECK(shape[-1] == 3);
  CHECK(shape == std::vector<std::int64_t>{2, 3});
  CHECK_ERROR(ShapeError, "shape [2, 3] has no dimension 2", shape[2]);
  CHECK_ERROR(ShapeError, "at most 8 dimensions", Shape{1, 1, 1, 1, 1, 1, 1, 1, 1});
}

TEST_CASE("byte counts are shown in the nearest unit") {
  CHECK(detail::readable_bytes(1023) == "1023 B");
  CHECK(detail::readable_bytes(1536) == "1.50 KiB");
  CHECK(detail::readable_bytes(std::size_t{4} << 50) == "4.00 PiB");
}

}  // namespace devsel::test::shape_test
