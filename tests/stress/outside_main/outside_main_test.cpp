// What CUDA leaves undefined, and devsel promises on the CPU alone: ops before main, and exit() in
// a forked child. It is a program of its own, so that no other test on a GPU depends on either.

#include <cstdio>
#include <cstdlib>

#include "stress/belongings.hpp"

namespace devsel::test::stress::outside_main_test {

Belongings made_before_main;
const bool worked_before_main = made_before_main.work();

TEST_CASE("globals work before main and during it and after it", "[globals]") {
  CHECK(worked_before_main);
  CHECK(made_before_main.work());
}

TEST_CASE("a child can exit from inside a loop and destroy its parent's globals", "[fork]") {
  std::fflush(nullptr);
  CHECK(holds_in_child([] {
    for (const auto& batch : Loader{{1000}, {.num_workers = 2, .prefetch = 500}}) {
      if (batch.item() == 1) std::exit(EXIT_SUCCESS);
    }
    return false;
  }));
}

}  // namespace devsel::test::stress::outside_main_test
