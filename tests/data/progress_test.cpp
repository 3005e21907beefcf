#include <fcntl.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <string>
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

TEST_CASE("a progress bar draws a loader's pass on a terminal") {
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
  std::FILE* terminal = fdopen(open(ptsname(screen), O_WRONLY | O_NOCTTY), "w");
  REQUIRE(terminal != nullptr);

  const data::DataLoader loader{data::TensorDataset{ones({3})}};
  for (auto& [x] : data::progress(loader, "busy", terminal)) CHECK(x.item() == 1);
  std::fflush(terminal);

  // The bar's last act is to wipe its line.
  std::string shown;
  char letter = 0;
  while (!shown.ends_with("\r\033[K") && read(screen, &letter, 1) == 1) shown += letter;
  std::fclose(terminal);
  close(screen);
  check_contains(shown, "busy 100% [####################] 3/3");
}

}  // namespace devsel::test::progress_test
