#include <cstdio>

#include "part.hpp"

int main() {
  int failures = 0;
  const auto expect = [&](bool holds, const char* claim) {
    std::printf("%s: %s\n", holds ? "ok" : "FAILED", claim);
    failures += holds ? 0 : 1;
  };
  const Part first = first_part();
  const Part second = second_part();

  expect(first.devices_before_main == 2 && second.devices_before_main == 2,
         "both libraries count the GPUs, even before main");

  first.set_default_device("cuda:1");
  expect(second.default_device() == "cuda:1", "they share one default device");

  const std::any leaf = first.make_leaf(3);
  expect(second.allocated() == 1024, "they share one allocator");
  expect(second.slope_of_square(leaf) == 6, "one computes with the other's tensor");

  first.seed();
  const float drawn = first.draw();
  first.seed();
  expect(second.draw() == drawn && first.draw() != drawn, "they share one random generator");

  expect(second.records_gradients() && !first.without_gradients(second.records_gradients),
         "NoGrad in one holds in the other");
  return failures;
}
