#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

#include <devsel/nn/module/module_base.hpp>

namespace devsel::detail {

/// Owns a module of any type.
class AnyModule {
 public:
  template <std::derived_from<nn::ModuleBase> M>
  explicit AnyModule(std::unique_ptr<M> module)
      : module_{std::move(module)}, throw_as_own_type_{&throw_as<M>} {}

  nn::ModuleBase& operator*() const { return *module_; }

  /// A dynamic_cast that also works with -fno-rtti, where only `catch` knows a class's bases.
  template <class M>
  M* as() const {
    if constexpr (std::derived_from<M, nn::ModuleBase>) {
      if (throw_as_own_type_ == &throw_as<std::remove_const_t<M>>)
        return static_cast<M*>(module_.get());
    }

    try {
      throw_as_own_type_(*module_);
    } catch (M* typed) {
      return typed;
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
    return nullptr;
  }

 private:
  template <class M>
  static void throw_as(nn::ModuleBase& module) {
    throw static_cast<M*>(&module);
  }

  std::unique_ptr<nn::ModuleBase> module_;
  void (*throw_as_own_type_)(nn::ModuleBase&);
};

}  // namespace devsel::detail
