#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <devsel/io/csv/options.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::io {

/// The result of `load_csv`.
template <Number T>
struct CsvTable {
  Tensor<T> values;                  ///< [rows, columns], on the CPU.
  std::vector<std::string> columns;  ///< Their names. Empty if the file has no header.
};

/// Reads the numbers in a CSV or TSV file. An ambiguous file throws a FormatError, which names the
/// option that resolves the ambiguity.
template <Number T>
  requires detail::NotNarrow<T>
CsvTable<T> load_csv(const std::filesystem::path& path, const CsvOptions& options = {});

}  // namespace devsel::io

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/io/csv/csv-inl.hpp>
#endif
