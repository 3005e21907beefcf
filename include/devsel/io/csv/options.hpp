#pragma once

#include <optional>
#include <string>
#include <vector>

namespace devsel::io {

/// Options for `load_csv`. The separator, decimal mark and header are detected if not set.
struct CsvOptions {
  std::vector<std::string> columns = {};  ///< The names to read, in this order. Empty means all.
  std::optional<char> separator = {};     ///< A space stands for any run of spaces.
  std::optional<char> decimal = {};       ///< '.' or ','. The other may then group thousands.
  std::optional<int> header = {};         ///< The header's line, counted from 1, or 0 for none.
};

}  // namespace devsel::io

namespace devsel::detail::io::csv {

using Options = devsel::io::CsvOptions;

}  // namespace devsel::detail::io::csv
