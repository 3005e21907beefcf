#pragma once

#include <chrono>
#include <thread>

namespace devsel::test {

/// Gives up after long enough that only a fault, and no amount of load, explains it.
template <class Condition>
bool eventually(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{30};
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace devsel::test
