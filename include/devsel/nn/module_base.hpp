#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <devsel/core/printable.hpp>
#include <devsel/nn/members.hpp>
#include <devsel/tensor/loading.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::nn {

/// What every module can do, whatever its `forward` takes. Derive from Module<Derived>.
class ModuleBase : public detail::Printable {
 public:
  using NamedTensors = std::vector<std::pair<std::string, AnyTensor>>;

  ModuleBase() = default;
  virtual ~ModuleBase() = default;
  ModuleBase(ModuleBase&&) = default;
  ModuleBase& operator=(ModuleBase&&) = default;

  // A copy would silently share its parameters. Compilers quote these two lines, comments and all.
  ModuleBase(const ModuleBase&) = delete;      // A module cannot be copied: use auto& or std::move.
  void operator=(const ModuleBase&) = delete;  // A module cannot be copied; to() works in place.

  /// Lists this module's own parameters, buffers and children. It must change nothing.
  virtual void members(Members& /*members*/) {}

  /// The name and the settings that the printout shows.
  virtual std::string type_name() const = 0;
  virtual std::string extra_repr() const { return {}; }

  /// Of this module and all below it. A tensor that several share is listed once.
  NamedTensors named_parameters() const { return distinct(&Members::parameters_); }
  NamedTensors named_buffers() const { return distinct(&Members::buffers_); }
  std::vector<AnyTensor> parameters() const { return without_names(named_parameters()); }
  std::vector<AnyTensor> buffers() const { return without_names(named_buffers()); }

  /// The parameters and buffers under PyTorch's keys. They share memory with the module.
  StateDict state_dict() const {
    StateDict state;
    visit("", [&](const std::string& prefix, const Members& own) {
      for (const auto* group : {&own.parameters_, &own.buffers_}) {
        for (const auto& [name, tensor] : *group) {
          if (state.contains(prefix + name)) {
            detail::fail<Error>("state_dict: two members are named \"{}\"", prefix + name);
          }
          state.set(prefix + name, tensor.detach());
        }
      }
    });
    return state;
  }

  /// Copies the values in, from any device, converting between float types. If any key is missing,
  /// unexpected or misshapen, it lists them all and changes nothing. Unless `strict`, missing and
  /// unexpected keys are returned instead.
  IncompatibleKeys load_state_dict(const StateDict& state, bool strict = true) {
    const StateDict own = state_dict();
    IncompatibleKeys keys = detail::check_loadable(own, state, strict, "the model");
    detail::load_into(own, state);
    return keys;
  }

  /// Moves every parameter, gradient and buffer. Handles to them follow. If it fails, none moves.
  ModuleBase& to(Device device) {
    const Device target = detail::resolve(device);
    std::vector<std::pair<detail::Handle, detail::Handle>> moves;
    const auto plan = [&](const detail::Handle& tensor) {
      if (tensor == nullptr || tensor->device() == target) return;
      moves.emplace_back(tensor, detail::moved("to", tensor, target, CopyMode::blocking));
    };

    for (const AnyTensor& buffer : buffers()) plan(handle_of(buffer));
    for (const AnyTensor& parameter : parameters()) {
      plan(handle_of(parameter));
      plan(handle_of(parameter)->grad);
    }
    for (const auto& [tensor, copy] : moves) {
      tensor->storage = copy->storage;
      tensor->layout = copy->layout;
    }
    return *this;
  }

  /// Whether dropout and batch normalisation behave as in training, as they do at first.
  bool is_training() const { return training_; }

  ModuleBase& train(bool mode = true) {
    training_ = mode;
    for (const auto& [name, child] : list().children_) child->train(mode);
    return *this;
  }

  ModuleBase& eval() { return train(false); }

  /// Freezes or unfreezes every parameter.
  ModuleBase& requires_grad_(bool required = true) {
    for (const AnyTensor& parameter : parameters()) parameter.requires_grad_(required);
    return *this;
  }

  /// Releases the gradients, or else fills them with zeros.
  void zero_grad(bool set_to_none = true) {
    for (const AnyTensor& parameter : parameters()) {
      detail::clear_grad(*handle_of(parameter), set_to_none);
    }
  }

  /// The module as PyTorch prints it.
  std::string str() const {
    const Members own = list();
    const std::string settings = extra_repr();
    if (own.children_.empty()) return type_name() + "(" + settings + ")";

    std::string body = settings.empty() ? "" : "\n" + settings;
    for (auto run = own.children_.begin(); run != own.children_.end();) {
      const std::string text = run->second->str();
      const auto first = run++;
      while (folds_repeats() && run != own.children_.end() && run->second->str() == text) ++run;

      const bool is_repeated = run - first > 1;
      body += is_repeated ? fmt::format("\n({}-{}): {} x {}", first->first, (run - 1)->first,
                                        run - first, text)
                          : fmt::format("\n({}): {}", first->first, text);
    }
    return type_name() + "(" + indented(body) + "\n)";
  }

 private:
  /// Whether the printout shows a run of like children once, with its length.
  virtual bool folds_repeats() const { return false; }

  static std::string indented(const std::string& text) {
    std::string result;
    for (const char letter : text) result += letter == '\n' ? "\n  " : std::string{letter};
    return result;
  }

  // members() takes its parts by non-const reference, but only lists them.
  Members list() const {
    Members own;
    const_cast<ModuleBase*>(this)->members(own);
    return own;
  }

  template <class Visitor>
  void visit(const std::string& prefix, const Visitor& visitor) const {
    const Members own = list();
    visitor(prefix, own);
    for (const auto& [name, child] : own.children_) child->visit(prefix + name + ".", visitor);
  }

  NamedTensors distinct(NamedTensors Members::* group) const {
    NamedTensors found;
    std::set<const detail::TensorState*> seen;
    visit("", [&](const std::string& prefix, const Members& own) {
      for (const auto& [name, tensor] : own.*group) {
        if (seen.insert(handle_of(tensor).get()).second) found.emplace_back(prefix + name, tensor);
      }
    });
    return found;
  }

  static std::vector<AnyTensor> without_names(const NamedTensors& named) {
    std::vector<AnyTensor> tensors;
    tensors.reserve(named.size());
    for (const auto& [name, tensor] : named) tensors.push_back(tensor);
    return tensors;
  }

  bool training_ = true;
};

}  // namespace devsel::nn
