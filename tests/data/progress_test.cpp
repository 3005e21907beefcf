#include <cstdio>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::progress_test {

TEST_CASE("a progress line gives the rate and the time left") {
  CHECK(detail::progress_line("epoch 1", 5, 200, 2) ==
        "epoch 1   2% [--------------------] 5/200  2.5/s  01:18 left");
  CHECK(detail::progress_line("", 2, 4, 0) == "  50% [##########----------] 2/4");
}

TEST_CASE("a progress bar writes nothing to a file") {
  std::FILE* file = std::tmpfile();
  REQUIRE(file != nullptr);
  int total = 0;
  for (const int item : data::progress(std::vector{1, 2, 3}, "quiet", file)) total += item;
  CHECK(total == 6);
  CHECK(std::ftell(file) == 0);
  std::fclose(file);
}

}  // namespace devsel::test::progress_test
