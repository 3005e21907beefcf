#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/core/error.hpp>
#include <devsel/core/format.hpp>
#include <devsel/io/text.hpp>

namespace devsel {
namespace io {

/// What `load_csv` is told. Whatever is left out, it works out from the file.
struct CsvOptions {
  std::vector<std::string> columns = {};  ///< The names to read, in this order. Empty means all.
  std::optional<char> separator = {};     ///< A space stands for any run of spaces.
  std::optional<char> decimal = {};       ///< '.' or ','. The other may then group thousands.
  std::optional<int> header = {};         ///< The header's line, counted from 1, or 0 for none.
};

}  // namespace io

namespace detail::io::csv {

using Options = devsel::io::CsvOptions;

inline void check_options(const Options& options) {
  constexpr std::string_view reserved = "0123456789+-.eE\"\r\n";

  if (options.separator && reserved.find(*options.separator) != std::string_view::npos) {
    fail<Error>(
        "load_csv: .separator cannot be {}, which is part of a number, a quote or a line end",
        excerpt({&*options.separator, 1}));
  }
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    fail<Error>("load_csv: .decimal must be '.' or ',', not {}", excerpt({&*options.decimal, 1}));
  }
  if (options.header.value_or(0) < 0) {
    fail<Error>("load_csv: .header must be a line number, or 0 for none, not {}", *options.header);
  }
}

}  // namespace detail::io::csv
}  // namespace devsel
