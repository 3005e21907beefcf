#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <devsel/nn/module/members.hpp>
#include <devsel/nn/module/registry.hpp>
#include <devsel/tensor/loading.hpp>

namespace devsel::nn {

/// The part of a module's interface that does not depend on its `forward`. Derive from
/// Module<Derived>, not from this.
class ModuleBase : public detail::Printable {
 public:
  using NamedTensors = std::vector<std::pair<std::string, AnyTensor>>;

  /// `size` is that of the derived class.
  explicit ModuleBase(std::size_t size = sizeof(ModuleBase));
  virtual ~ModuleBase() { detail::ModuleRegistry::remove(this); }
  ModuleBase(ModuleBase&& other) noexcept;
  ModuleBase& operator=(ModuleBase&& other) noexcept;

  // A copy would silently share its parameters. Compilers quote these two lines, comments and all.
  ModuleBase(const ModuleBase&) = delete;      // A module cannot be copied: use auto& or std::move.
  void operator=(const ModuleBase&) = delete;  // A module cannot be copied; to() works in place.

  /// Lists this module's own parameters, buffers and children. It must change nothing.
  virtual void members(Members& /*members*/) {}

  /// The name and the settings that str() prints.
  virtual std::string type_name() const = 0;
  virtual std::string extra_repr() const { return {}; }

  /// These include the tensors of all submodules. A shared tensor is listed once.
  NamedTensors named_parameters() const;
  NamedTensors named_buffers() const;
  std::vector<AnyTensor> parameters() const;
  std::vector<AnyTensor> buffers() const;

  /// The parameters and buffers under PyTorch's keys. They share memory with the module.
  StateDict state_dict() const;

  /// Copies the values in, from any device, converting between float types. If any key is missing,
  /// unexpected or of the wrong shape, it changes nothing and throws an error that lists them all.
  /// Unless `strict`, missing and unexpected keys are returned instead. Of tied tensors, the state
  /// need have only one.
  ///
  /// With `assign`, nothing is copied: the module takes the state's memory, and so its devices.
  IncompatibleKeys load_state_dict(const StateDict& given, bool strict = true, bool assign = false);

  /// Moves every parameter, gradient and buffer in place, so tensors that refer to them, such as an
  /// optimiser's, move too. If it fails, nothing moves.
  ModuleBase& to(Device device);

  /// Gives every parameter and buffer new, uninitialised memory on `device`, as for a module that
  /// was built on "meta".
  ModuleBase& to_empty(Device device);

  /// Its direct children; and itself with all its descendants, under their names in the state dict.
  std::vector<std::pair<std::string, ModuleBase*>> named_children() const;
  std::vector<std::pair<std::string, ModuleBase*>> named_modules();

  /// Calls `function(module)` for each descendant that is an M, children first, and then for this
  /// module if it is one: `model.apply<Linear<float>>([](auto& layer) { ... })`.
  template <class M = ModuleBase, class Function>
  void apply(Function&& function) {
    for (const auto& [name, child] : named_children()) child->template apply<M>(function);
    if constexpr (std::same_as<M, ModuleBase>) {
      function(*this);
    } else if (auto* typed = dynamic_cast<M*>(this)) {
      function(*typed);
    }
  }

  /// Whether dropout and batch normalisation behave as in training. It is true for a new module.
  bool is_training() const;

  ModuleBase& train(bool mode = true);

  ModuleBase& eval() { return train(false); }

  /// Freezes or unfreezes every parameter.
  ModuleBase& requires_grad_(bool required = true);

  /// Releases the gradients if `set_to_none`, and otherwise fills them with zeros.
  void zero_grad(bool set_to_none = true);

  /// The module as PyTorch prints it.
  std::string str() const;

 private:
  friend class Members;
  friend struct detail::Auditor;

  /// The bytes of the derived class, in which its members lie.
  virtual std::pair<const void*, const void*> extent() const { return {this, this}; }

  /// Whether it is known, before any call, to behave differently in evaluation.
  virtual bool has_mode() const { return false; }

  /// The mode that it takes when asked for one. It throws if it cannot work as asked.
  virtual bool mode_after(bool requested) const { return requested; }

  /// Throws if this module or a child leaves out a part that lies inside it, and makes the listed
  /// parameters require grad. After its first success it does nothing.
  void audit() const;

  /// Adds each module of the tree, with the mode that it is to take.
  void plan_modes(bool training, std::vector<std::pair<ModuleBase*, bool>>& modes);

  /// The tensors of the state dict themselves, not detached.
  StateDict saved_tensors() const;

  /// `state`, with each tensor that has a Converter in its module's own form.
  StateDict converted(StateDict state) const;

  /// Whether str() prints consecutive identical children once, as in "(0-2): 3 x Linear(...)".
  virtual bool folds_repeats() const { return false; }

  static std::string indented(const std::string& text);

  /// This module's own members, without those of its submodules.
  Members list() const;

  /// Calls `visitor(prefix, members)` for this module, and then for each submodule recursively.
  template <class Visitor>
  void visit(const std::string& prefix, const Visitor& visitor) const;

  /// The parameters or the buffers of this module and all its submodules, without duplicates.
  NamedTensors distinct(NamedTensors Members::* group) const;

  static std::vector<AnyTensor> without_names(const NamedTensors& named);

  bool training_ = true;
  std::size_t size_;
  mutable detail::AuditRecord record_;
};

}  // namespace devsel::nn

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/nn/module/module_base-inl.hpp>
#endif
