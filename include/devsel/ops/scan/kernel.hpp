#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

/// The types that sums are held in.
template <class T>
concept Accumulator = std::same_as<T, double> || std::same_as<T, std::int64_t>;

/// Replaces each row of a contiguous matrix with its running sums, from either end.
template <Accumulator T>
struct RunningSum {
  T* data;
  std::int64_t rows;
  std::int64_t length;
  bool from_end;
};

using ScanKernels = TypedOps<RunningSum>;

}  // namespace devsel::detail
