#include "machine/diagnosis.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "control.hpp"

namespace devsel::sim {

void append(std::string& out, std::string_view part) { out += part; }

void append(std::string& out, Hex part) {
  std::array<char, 20> digits{};
  std::snprintf(digits.data(), digits.size(), "0x%" PRIx64, part.value);
  out += digits.data();
}

void append_integer(std::string& out, std::int64_t part) { out += std::to_string(part); }

void stop(const Diagnosis& diagnosis) {
  std::fflush(stdout);
  std::fprintf(stderr, "CUDA simulator: %s\n", diagnosis.message.c_str());
  std::_Exit(diagnosis_exit_status);
}

}  // namespace devsel::sim
