#include <fcntl.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "support/device.hpp"

namespace devsel::test::progress_posix_test {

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

}  // namespace devsel::test::progress_posix_test
