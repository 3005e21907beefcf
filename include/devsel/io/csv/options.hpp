#pragma once

#include <optional>
#include <string>
#include <vector>

namespace devsel::io {

/// What to do with a row of empty cells between rows of data.
enum class EmptyRows {
  skip,  ///< It is a spacer.
  keep,  ///< It is a row of missing values.
};

/// Options for `load_csv`. The separator, decimal mark and header are detected if not set.
struct CsvOptions {
  std::vector<std::string> columns = {};     ///< The names to read, in this order. Empty means all.
  std::optional<char> separator = {};        ///< A space stands for any run of spaces.
  std::optional<char> decimal = {};          ///< '.' or ','. The other may then group thousands.
  std::optional<int> header = {};            ///< The header's line, counted from 1, or 0 for none.
  std::string encoding = {};                 ///< A name that iconv knows. Empty means UTF-8.
  std::vector<std::string> missing = {};     ///< Further marks for a missing value.
  std::optional<EmptyRows> empty_rows = {};  ///< If this is not set, such a row is an error.
};

}  // namespace devsel::io

namespace devsel::detail::io::csv {

using devsel::io::EmptyRows;
using Options = devsel::io::CsvOptions;

}  // namespace devsel::detail::io::csv
