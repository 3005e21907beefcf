#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include <devsel/core/config.hpp>

namespace devsel::detail {

/// What can do a GPU's products, convolutions and attention.
enum class Provider : std::uint8_t { cublas, cublas_lt, cudnn, built_in };

constexpr const char* name_of(Provider provider) {
  constexpr const char* names[] = {"cuBLAS", "cuBLASLt", "cuDNN", "the built-in kernel"};
  return names[static_cast<int>(provider)];
}

/// Those that have worked on one op.
struct Providers {
  unsigned bits = 0;
  bool in_graph = false;

  void add(Provider provider) { bits |= 1U << static_cast<int>(provider); }

  std::string str() const {
    std::string text;
    for (int i = 0; bits >> i != 0; ++i) {
      if ((bits >> i & 1U) != 0)
        text += (text.empty() ? "" : " and ") + std::string{name_of(static_cast<Provider>(i))};
    }
    if (!in_graph) return text;
    return text.empty() ? "a CUDA graph" : text + " in a CUDA graph";
  }
};

/// While it is set, no library is used, so that a test can compare each with devsel's own kernel.
DEVSEL_SINGLETON inline constinit std::atomic<bool> avoids_libraries = false;

}  // namespace devsel::detail
