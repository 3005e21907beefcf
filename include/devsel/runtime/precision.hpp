#pragma once

#include <atomic>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>

#include <devsel/core/config.hpp>
#include <devsel/core/error.hpp>

namespace devsel {
namespace detail {

inline constexpr std::string_view matmul_precisions[] = {"highest", "high", "medium"};

/// An index into `matmul_precisions`.
DEVSEL_SINGLETON inline std::atomic<std::size_t> matmul_precision = 0;

inline bool allows_tf32() { return matmul_precision.load() != 0; }

}  // namespace detail

/// With "high" or "medium", a GPU may round the operands of float matmuls and convolutions to TF32,
/// which keeps 10 bits of fraction. The default is "highest". It applies to all threads.
inline void set_float32_matmul_precision(std::string_view precision) {
  for (std::size_t i = 0; i < std::size(detail::matmul_precisions); ++i) {
    if (precision == detail::matmul_precisions[i]) return detail::matmul_precision.store(i);
  }
  std::string message = "set_float32_matmul_precision: expected highest, high or medium, not \"";
  throw Error(message.append(precision).append("\""));
}

inline std::string_view get_float32_matmul_precision() {
  return detail::matmul_precisions[detail::matmul_precision.load()];
}

}  // namespace devsel
