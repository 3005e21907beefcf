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

  const auto memory = first.allocate(1024);
  expect(second.allocated() == 1024, "they share one allocator");
  return failures;
}
