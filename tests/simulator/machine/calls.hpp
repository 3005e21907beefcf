#pragma once

#include <string_view>

namespace devsel::sim {

enum class Library { runtime, cublas, cublas_lt, cudnn, nvml };

/// Counts a call that cannot be made to fail.
void count_call(std::string_view name);

/// Counts a call, and gives the error that a test has injected into it, or 0.
int begin_call(Library library, std::string_view name, int device);

}  // namespace devsel::sim
