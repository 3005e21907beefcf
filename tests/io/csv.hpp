#pragma once

#include <filesystem>
#include <iterator>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "io/files.hpp"

namespace devsel::test::csv_test {

using namespace std::string_literals;
using io::CsvOptions;
using Names = std::vector<std::string>;

inline constexpr double gap = std::numeric_limits<double>::quiet_NaN();

template <class T = double>
io::CsvTable<T> load(std::string_view bytes, const CsvOptions& options = {}) {
  const TemporaryFolder folder;
  return io::load_csv<T>(folder.holding(bytes), options);
}

/// Checks for exactly these names, rows and values.
inline void check_table(std::string_view bytes, const Names& names,
                        const std::vector<std::vector<double>>& rows,
                        const CsvOptions& options = {}) {
  INFO("file: " << bytes);
  const auto [values, columns] = load(bytes, options);
  CHECK(columns == names);
  REQUIRE(values.shape() == Shape{std::ssize(rows), std::ssize(rows.front())});

  std::vector<double> flat;
  for (const auto& row : rows) flat.insert(flat.end(), row.begin(), row.end());
  check_close(values_of(values), flat, Tolerance{});
}

template <class T = double>
void check_refused(std::string_view bytes, std::string_view cause, const CsvOptions& options = {}) {
  INFO("file: " << bytes);
  const auto read = [&](const std::filesystem::path& path) {
    return io::load_csv<T>(path, options);
  };
  check_rejected(read, bytes, cause);
}

}  // namespace devsel::test::csv_test
