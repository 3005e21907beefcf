#pragma once

#include <arrow/result.h>
#include <arrow/status.h>
#include <utility>

#include <devsel/io/common/input_file.hpp>

// Arrow's errors as ours.

namespace devsel::detail::io::parquet {

inline void check(const InputFile& file, const arrow::Status& status) {
  if (status.IsOutOfMemory()) fail<OutOfMemory>("{}: {}", file.op(), status.message());
  if (!status.ok()) file.reject("Arrow cannot read it: {}", status.message());
}

template <class Value>
Value checked(const InputFile& file, arrow::Result<Value> result) {
  check(file, result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace devsel::detail::io::parquet
