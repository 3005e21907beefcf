#pragma once

#include <arrow/array.h>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace devsel::detail::io::parquet {

/// One numbering of a column's categories, for row groups that each have their own.
class Categories {
 public:
  /// A new name gets the next code.
  std::int64_t code_of(std::string_view name) {
    const auto [entry, is_new] = codes_.try_emplace(std::string{name}, std::ssize(names_));
    if (is_new) names_.push_back(entry->first);
    return entry->second;
  }

  /// The code of each entry of a dictionary of strings.
  std::vector<std::int64_t> codes_of(const arrow::Array& dictionary) {
    const auto& strings = static_cast<const arrow::BinaryArray&>(dictionary);
    std::vector<std::int64_t> codes;
    codes.reserve(static_cast<std::size_t>(strings.length()));
    for (std::int64_t i = 0; i < strings.length(); ++i)
      codes.push_back(code_of(strings.GetView(i)));
    return codes;
  }

  /// Numbers the names in sorted order, and returns the new code for each old one.
  std::vector<std::int64_t> sort() {
    std::ranges::sort(names_);
    std::vector<std::int64_t> renumbered(names_.size());
    for (std::int64_t next = 0; const std::string& name : names_) {
      std::int64_t& code = codes_.at(name);
      renumbered[static_cast<std::size_t>(code)] = next;
      code = next++;
    }
    return renumbered;
  }

  const std::vector<std::string>& names() const { return names_; }

 private:
  std::unordered_map<std::string, std::int64_t> codes_;
  std::vector<std::string> names_;
};

}  // namespace devsel::detail::io::parquet
