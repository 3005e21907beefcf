#pragma once

#include <string>
#include <utility>

#include <devsel/nn/module/forward.hpp>
#include <devsel/nn/module/module_base.hpp>
#include <devsel/nn/module/repr.hpp>

namespace devsel::nn {

/// The base class of models and layers. The derived class defines `forward`, and registers its
/// parameters, buffers and submodules in `members`.
template <class Derived>
class Module : public ModuleBase {  // NOLINT(bugprone-crtp-constructor-accessibility)
 public:
  Module() : ModuleBase{sizeof(Derived)} {}  // NOLINT(bugprone-crtp-constructor-accessibility)

  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) {
    return detail::call_forward(static_cast<Derived&>(*this),
                                std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) const {
    return detail::call_forward(static_cast<const Derived&>(*this),
                                std::forward<Arguments>(arguments)...);
  }

  /// Exists only to give a clear compile error for `model(x, {})`.
  template <bool HasType = false>
  auto operator()(detail::AnyArgument /*first*/, detail::AnyArgument /*second*/ = {},
                  detail::AnyArgument /*third*/ = {}, detail::AnyArgument /*fourth*/ = {},
                  detail::AnyArgument /*fifth*/ = {}, detail::AnyArgument /*sixth*/ = {}) const {
    static_assert(
        HasType,
        "devsel: a module's call cannot tell the type of {}; name it, as in Tensor<float>{}");
  }

  /// Moves the module to `device` in place. On a temporary it returns the module itself, by value.
  Derived& to(Device device) & { return static_cast<Derived&>(ModuleBase::to(device)); }
  Derived to(Device device) && { return std::move(to(device)); }

  Derived& to_empty(Device device) & { return static_cast<Derived&>(ModuleBase::to_empty(device)); }
  Derived to_empty(Device device) && { return std::move(to_empty(device)); }
  Derived& cpu() & { return to(DeviceType::cpu); }
  Derived cpu() && { return std::move(cpu()); }
  Derived& cuda() & { return to(DeviceType::cuda); }
  Derived cuda() && { return std::move(cuda()); }

  Derived& train(bool mode = true) & { return static_cast<Derived&>(ModuleBase::train(mode)); }
  Derived train(bool mode = true) && { return std::move(train(mode)); }
  Derived& eval() & { return train(false); }
  Derived eval() && { return std::move(eval()); }

  std::string type_name() const override { return detail::bare_type_name<Derived>(); }

 private:
  std::pair<const void*, const void*> extent() const final {
    const auto* whole = static_cast<const Derived*>(this);
    return {whole, whole + 1};
  }
};

}  // namespace devsel::nn
