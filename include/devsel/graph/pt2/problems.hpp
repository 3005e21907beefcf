#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include <devsel/io/common/input_file.hpp>

namespace devsel::detail::graph::pt2 {

/// Collects all that cannot be run, so that one error can list it.
class Problems {
 public:
  /// `source` is the line of Python, or empty.
  void add(const std::string& problem, const std::string& source) {
    ++found_.try_emplace(problem, source, 0).first->second.second;
  }

  /// For a problem that `run_decompositions()` or `register_op` may solve.
  void add_op(const std::string& target, const std::string& reason, const std::string& source) {
    add(target + ": " + reason, source);
    has_op_ = true;
  }

  void throw_if_any(const io::InputFile& file) const {
    if (found_.empty()) return;

    std::string list;
    for (const auto& [problem, where] : found_) {
      const auto& [source, count] = where;
      list += "\n  " + problem + (count > 1 ? fmt::format(" ({} times)", count) : "");
      if (!source.empty()) list += "\n    at " + source;
    }
    const char* advice =
        "\nSave program.run_decompositions() instead, which spells ops out in simpler ones, or "
        "supply "
        "an op with register_op. For float16 or bfloat16, export model.float().";
    file.reject("the model cannot be run:{}{}", list, has_op_ ? advice : "");
  }

 private:
  std::map<std::string, std::pair<std::string, std::size_t>>
      found_;  ///< The first source, and a count.
  bool has_op_ = false;
};

}  // namespace devsel::detail::graph::pt2
