// Part of each check here runs after main, and shows in the program's exit status.

#include <optional>
#include <thread>

#include <devsel/runtime/memory/host_memory.hpp>

#include "stress/belongings.hpp"

namespace devsel::test::stress::globals_test {

std::optional<Belongings> made_in_main;  // It outlives whatever the first use of devsel starts.

TEST_CASE("a global works during main and after it", "[globals]") {
  CHECK(made_in_main.emplace().work());
}

TEST_CASE("a function's static works until the program ends", "[globals]") {
  static Belongings belongings;
  CHECK(belongings.work());
}

TEST_CASE("a thread_local works until its thread ends and then frees its memory", "[globals]") {
  const auto use = [] {
    thread_local Belongings belongings;
    return belongings.work();
  };

  const auto cached = [] { return detail::host_allocator().stats().allocated; };
  const std::size_t before = cached();
  bool worked = false;
  std::thread{[&] { worked = use(); }}.join();
  CHECK(worked);
  CHECK(cached() == before);
  CHECK(use());
}

}  // namespace devsel::test::stress::globals_test
