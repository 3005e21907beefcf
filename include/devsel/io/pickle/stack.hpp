#pragma once

#include <cstddef>
#include <vector>

#include <devsel/io/pickle/input.hpp>
#include <devsel/io/pickle/value.hpp>

namespace devsel::detail::io::pickle {

/// The stack of a pickle's machine. A mark starts a run of items, and hides those below it.
class Stack {
 public:
  explicit Stack(const Input& input) : input_{input} {}

  void push(Value& value) { values_.push_back(&value); }
  void mark() { marks_.push_back(values_.size()); }

  Value& top() const {
    require(1);
    return *values_.back();
  }

  Value& pop() {
    Value& value = top();
    values_.pop_back();
    return value;
  }

  /// The top `count` values, in the order in which they were pushed.
  std::vector<const Value*> pop(std::size_t count) {
    require(count);
    std::vector<const Value*> run(values_.end() - static_cast<std::ptrdiff_t>(count),
                                  values_.end());
    values_.resize(values_.size() - count);
    return run;
  }

  /// Removes the last mark, and returns the values above it.
  std::vector<const Value*> pop_to_mark() {
    if (marks_.empty()) input_.malformed("a mark is missing");
    std::vector<const Value*> run = pop(visible());
    marks_.pop_back();
    return run;
  }

 private:
  std::size_t visible() const { return values_.size() - (marks_.empty() ? 0 : marks_.back()); }

  void require(std::size_t count) const {
    if (count > visible()) input_.malformed("an opcode has too few operands");
  }

  const Input& input_;
  std::vector<Value*> values_;
  std::vector<std::size_t> marks_;
};

}  // namespace devsel::detail::io::pickle
