#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace devsel::sim {

/// A bug in the simulated program, or something that the simulator lacks. Each layer that it
/// passes through adds where it happened, and the API call at the top stops the process.
struct Diagnosis {
  std::string message;

  void add_context(const std::string& context) { message += "\n  " + context; }
};

/// An address or a mask, for `text`.
struct Hex {
  std::uint64_t value;
};

void append(std::string& out, std::string_view part);
void append(std::string& out, Hex part);
void append_integer(std::string& out, std::int64_t part);

void append(std::string& out, std::integral auto part) {
  append_integer(out, static_cast<std::int64_t>(part));
}

std::string text(const auto&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

[[noreturn, gnu::cold, gnu::noinline]] void diagnose(const auto&... parts) {
  throw Diagnosis{text(parts...)};
}

/// Prints the diagnosis and ends the process without running its destructors.
[[noreturn]] void stop(const Diagnosis& diagnosis);

}  // namespace devsel::sim
