#include <cstdint>

#include <devsel/backend/common/philox.hpp>

#include "support/catch.hpp"

namespace devsel::test::philox_test {

// The known answers that Salmon et al. publish for Philox4x32-10.
TEST_CASE("the random sequence is Philox") {
  const detail::RandomBits zeros = detail::RandomSequence{0, 0}.at(0);
  CHECK(zeros.low == 0xe169c58d'6627e8d5);
  CHECK(zeros.high == 0x9b00dbd8'bc57ac4c);

  const detail::RandomBits ones = detail::RandomSequence{UINT64_MAX, UINT64_MAX}.at(-1);
  CHECK(ones.low == 0x41c83b0e'408f276d);
  CHECK(ones.high == 0x6d5451fd'a20bc7c6);
}

}  // namespace devsel::test::philox_test
