#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <devsel/nn/module_base.hpp>

namespace devsel {
namespace detail {

/// T's name as Python would show it: no namespaces, and no template arguments.
template <class T>
std::string bare_type_name() {
  std::string_view name = __PRETTY_FUNCTION__;
  name.remove_prefix(name.find("T = ") + 4);
  name = name.substr(0, name.find(';') != name.npos ? name.find(';') : name.rfind(']'));

  std::string bare;
  int nesting = 0;
  for (const char letter : name) {
    nesting += letter == '<' ? 1 : 0;
    if (nesting == 0) bare += letter;
    nesting -= letter == '>' ? 1 : 0;
  }
  return bare.substr(bare.rfind(':') + 1);
}

}  // namespace detail

namespace nn {

/// The base of a model or a layer, which gives it a `forward` and lists its parts in `members`.
template <class Derived>
class Module : public ModuleBase {  // NOLINT(bugprone-crtp-constructor-accessibility)
 public:
  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) {
    return call(self(), std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) const {
    return call(static_cast<const Derived&>(*this), std::forward<Arguments>(arguments)...);
  }

  /// Moves the module in place. On a temporary it returns the module itself, by value.
  Derived& to(Device device) & { return static_cast<Derived&>(ModuleBase::to(device)); }
  Derived to(Device device) && { return std::move(to(device)); }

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
  Derived& self() { return static_cast<Derived&>(*this); }

  template <class Self, class... Arguments>
  static decltype(auto) call(Self& module, Arguments&&... arguments) {
    static_assert(
        requires { module.forward(std::forward<Arguments>(arguments)...); },
        "devsel: this module has no public forward() that takes these arguments; if "
        "their element type is wrong, convert them with .to<T>()");
    return module.forward(std::forward<Arguments>(arguments)...);
  }
};

}  // namespace nn
}  // namespace devsel
