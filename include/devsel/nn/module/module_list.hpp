#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/sequential.hpp>

namespace devsel::nn {

/// Modules of one type, named "0", "1" and so on. It has no `forward`: loop over it in yours. As
/// with std::vector, adding a module invalidates references to the others.
template <std::derived_from<ModuleBase> M>
class ModuleList : public Module<ModuleList<M>> {
 public:
  ModuleList& append(M module) {
    modules_.push_back(std::move(module));
    return *this;
  }

  /// Constructs a module at the end, and returns it.
  template <class... Arguments>
  M& emplace(Arguments&&... arguments) {
    return modules_.emplace_back(std::forward<Arguments>(arguments)...);
  }

  std::size_t size() const { return modules_.size(); }
  bool empty() const { return modules_.empty(); }

  /// A negative index counts from the end.
  M& operator[](std::int64_t index) { return modules_[position(index)]; }
  const M& operator[](std::int64_t index) const { return modules_[position(index)]; }

  auto begin() { return modules_.begin(); }
  auto end() { return modules_.end(); }
  auto begin() const { return modules_.begin(); }
  auto end() const { return modules_.end(); }

  void members(Members& members) override {
    for (std::size_t i = 0; i < size(); ++i) members.child(std::to_string(i), modules_[i]);
  }

 private:
  bool folds_repeats() const override { return true; }

  std::size_t position(std::int64_t index) const {
    return detail::checked_position("ModuleList", index, size());
  }

  std::vector<M> modules_;
};

}  // namespace devsel::nn
