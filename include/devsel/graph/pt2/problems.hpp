#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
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

  /// For an op that cannot be run, with advice that suits it.
  void add_op(const std::string& target, const std::string& reason, const std::string& source) {
    add(target + ": " + reason, source);
    advice_.insert(advice_for(target));
  }

  void throw_if_any(const io::InputFile& file) const {
    if (found_.empty()) return;

    std::string list;
    for (const auto& [problem, where] : found_) {
      const auto& [source, count] = where;
      list += "\n  " + problem + (count > 1 ? fmt::format(" ({} times)", count) : "");
      if (!source.empty()) list += "\n    at " + source;
    }
    for (const std::string_view advice : advice_) list += fmt::format("\n{}", advice);
    file.reject("the model cannot be run:{}", list);
  }

 private:
  static std::string_view advice_for(std::string_view target) {
    if (target.starts_with("higher_order.auto_functionalized"))
      return "For a custom op that changes its arguments, leave out run_decompositions().";
    if (target.starts_with("higher_order."))
      return "Of PyTorch's control flow, only cond is run; write a loop as a plain Python loop.";
    if (!target.starts_with("aten.")) return "Supply a custom op with register_op.";
    return "Save program.run_decompositions() instead, which spells ops out in simpler ones, or "
           "supply an op with register_op.";
  }

  /// The first source of each, and a count.
  std::map<std::string, std::pair<std::string, std::size_t>> found_;
  std::set<std::string_view> advice_;
};

}  // namespace devsel::detail::graph::pt2
