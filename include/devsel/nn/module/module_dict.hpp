#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/nn/module/any_module.hpp>
#include <devsel/nn/module/module.hpp>

namespace devsel::nn {

/// Modules by name, in the order in which they were added. They are all of type M, or by default of
/// any types. It has no `forward`.
template <std::derived_from<ModuleBase> M = ModuleBase>
class ModuleDict : public Module<ModuleDict<M>> {
 public:
  struct Entry {
    std::string name;
    mutable detail::AnyModule module;  ///< Mutable, since an initializer_list's items are const.

    template <std::derived_from<M> Given>
    Entry(std::string key, Given given)
        : name{std::move(key)}, module{std::make_unique<Given>(std::move(given))} {}
  };

  ModuleDict() = default;

  ModuleDict(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) add(entry.name, std::move(entry.module));
  }

  /// Adds a module, or replaces the one of that name, and returns it.
  template <std::derived_from<M> Given>
  Given& insert(const std::string& name, Given module) {
    add(name, detail::AnyModule{std::make_unique<Given>(std::move(module))});
    return at<Given>(name);
  }

  bool contains(std::string_view name) const { return modules_.contains(name); }
  const std::vector<std::string>& keys() const { return names_; }
  std::size_t size() const { return names_.size(); }
  bool empty() const { return names_.empty(); }

  M& operator[](std::string_view name) const { return static_cast<M&>(*find(name)); }

  /// A module cast to its concrete type: `heads.at<Linear<float>>("value")`.
  template <class Wanted = M>
  Wanted& at(std::string_view name) const {
    if (auto* typed = find(name).template as<Wanted>()) return *typed;
    detail::fail<Error>("ModuleDict: \"{}\" is a {}, not this {}", name, (*find(name)).type_name(),
                        detail::bare_type_name<Wanted>());
  }

  void members(Members& members) override {
    for (const std::string& name : names_) members.child(name, *find(name));
  }

 private:
  void add(const std::string& name, detail::AnyModule module) {
    if (name.empty() || name.find('.') != std::string::npos)
      detail::fail<Error>("ModuleDict: the name \"{}\" is empty, or has a dot", name);
    if (modules_.insert_or_assign(name, std::move(module)).second) names_.push_back(name);
  }

  const detail::AnyModule& find(std::string_view name) const {
    const auto found = modules_.find(name);
    if (found == modules_.end())
      detail::fail<Error>("ModuleDict: there is no \"{}\" among its {} modules", name, size());
    return found->second;
  }

  std::vector<std::string> names_;
  std::map<std::string, detail::AnyModule, std::less<>> modules_;
};

}  // namespace devsel::nn
