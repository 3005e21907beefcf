#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <devsel/core/printable.hpp>
#include <devsel/nn/module/members.hpp>
#include <devsel/nn/module/module_base.hpp>
#include <devsel/tensor/loading.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::nn {

DEVSEL_INLINE void Members::external(const ModuleBase& module) {
  if (!module.record_.is_listed) module.record_.is_listed = true;
}

DEVSEL_INLINE ModuleBase::ModuleBase(std::size_t size) : size_{size} {
  detail::ModuleRegistry::add(this, size);
}

DEVSEL_INLINE ModuleBase::ModuleBase(ModuleBase&& other) noexcept : ModuleBase{other.size_} {
  *this = std::move(other);
}

DEVSEL_INLINE ModuleBase& ModuleBase::operator=(ModuleBase&& other) noexcept {
  training_ = other.training_;
  other.record_.is_moved_from = true;
  record_.is_moved_from = false;
  record_.is_audited = false;
  return *this;
}

template <class Visitor>
void ModuleBase::visit(const std::string& prefix, const Visitor& visitor) const {
  if (prefix.empty()) audit();

  const Members own = list();
  visitor(prefix, own);
  for (const auto& [name, child] : own.children_) child->visit(prefix + name + ".", visitor);
}

DEVSEL_INLINE ModuleBase::NamedTensors ModuleBase::named_parameters() const {
  return distinct(&Members::parameters_);
}

DEVSEL_INLINE ModuleBase::NamedTensors ModuleBase::named_buffers() const {
  return distinct(&Members::buffers_);
}

DEVSEL_INLINE std::vector<AnyTensor> ModuleBase::parameters() const {
  return without_names(named_parameters());
}

DEVSEL_INLINE std::vector<AnyTensor> ModuleBase::buffers() const {
  return without_names(named_buffers());
}

DEVSEL_INLINE StateDict ModuleBase::state_dict() const {
  StateDict state;
  for (const auto& [name, tensor] : saved_tensors()) state.set(name, tensor.detach());
  return state;
}

DEVSEL_INLINE StateDict ModuleBase::saved_tensors() const {
  StateDict state;
  visit("", [&](const std::string& prefix, const Members& own) {
    for (const auto* group : {&own.parameters_, &own.buffers_}) {
      for (const auto& [name, tensor] : *group) {
        const auto& unsaved = own.unsaved_buffers_;
        if (std::find(unsaved.begin(), unsaved.end(), name) != unsaved.end()) continue;

        if (state.contains(prefix + name)) {
          detail::fail<Error>("state_dict: two members are named \"{}\"", prefix + name);
        }
        state.set(prefix + name, tensor);
      }
    }
  });
  return state;
}

DEVSEL_INLINE StateDict ModuleBase::converted(StateDict state) const {
  visit("", [&](const std::string& prefix, const Members& own) {
    for (const auto& [name, converter] : own.converters_) {
      const std::string key = prefix + name;
      if (!state.contains(key)) continue;
      const std::string op = fmt::format("load_state_dict: \"{}\"", key);
      state.set(key, converter.convert(op.c_str(), state.at(key), converter.shape));
    }
  });
  return state;
}

DEVSEL_INLINE IncompatibleKeys ModuleBase::load_state_dict(const StateDict& given, bool strict,
                                                           bool assign) {
  const StateDict state = converted(given);
  const StateDict own = saved_tensors();
  IncompatibleKeys keys = detail::check_loadable(own, state, strict, "the model");
  if (!assign) {
    detail::load_into(own, state);
    return keys;
  }

  // Detached, since a source may be one of the tensors that are about to change.
  std::vector<std::pair<AnyTensor, AnyTensor>> changes;
  for (const auto& [name, source] : detail::tensors_to_assign(own, state))
    changes.emplace_back(own.at(name), source.detach());
  for (const auto& [tensor, source] : changes) {
    detail::take_memory(*handle_of(tensor), *handle_of(source));
    handle_of(tensor)->grad = nullptr;
  }
  return keys;
}

DEVSEL_INLINE ModuleBase& ModuleBase::to_empty(Device device) {
  std::vector<AnyTensor> tensors = parameters();
  for (const AnyTensor& buffer : buffers()) tensors.push_back(buffer);

  std::vector<detail::Handle> fresh;
  fresh.reserve(tensors.size());
  for (const AnyTensor& x : tensors)
    fresh.push_back(detail::allocate("to_empty", x.shape(), x.dtype(), detail::resolve(device)));
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    detail::take_memory(*handle_of(tensors[i]), *fresh[i]);
    handle_of(tensors[i])->grad = nullptr;
  }
  return *this;
}

DEVSEL_INLINE std::vector<std::pair<std::string, ModuleBase*>> ModuleBase::named_children() const {
  audit();
  return list().children_;
}

DEVSEL_INLINE std::vector<std::pair<std::string, ModuleBase*>> ModuleBase::named_modules() {
  std::vector<std::pair<std::string, ModuleBase*>> modules{{"", this}};
  for (const auto& [name, child] : named_children()) {
    for (const auto& [inner, module] : child->named_modules()) {
      modules.emplace_back(inner.empty() ? name : fmt::format("{}.{}", name, inner), module);
    }
  }
  return modules;
}

DEVSEL_INLINE ModuleBase& ModuleBase::to(Device device) {
  const Device target = detail::resolve(device);
  std::vector<std::pair<detail::Handle, detail::Handle>> moves;
  const auto plan = [&](const detail::Handle& tensor) {
    if (tensor == nullptr || tensor->device() == target) return;
    moves.emplace_back(tensor, detail::copy_to_device("to", tensor, target, CopyMode::blocking));
  };

  for (const AnyTensor& buffer : buffers()) plan(handle_of(buffer));
  for (const AnyTensor& parameter : parameters()) {
    plan(handle_of(parameter));
    plan(handle_of(parameter)->grad);
  }
  for (const auto& [tensor, copy] : moves) detail::take_memory(*tensor, *copy);
  return *this;
}

DEVSEL_INLINE ModuleBase& ModuleBase::train(bool mode) {
  audit();
  std::vector<std::pair<ModuleBase*, bool>> modes;
  plan_modes(mode, modes);
  for (const auto& [module, training] : modes) module->training_ = training;
  return *this;
}

DEVSEL_INLINE void ModuleBase::plan_modes(bool training,
                                          std::vector<std::pair<ModuleBase*, bool>>& modes) {
  modes.emplace_back(this, mode_after(training));
  for (const auto& [name, child] : list().children_) child->plan_modes(training, modes);
}

DEVSEL_INLINE ModuleBase& ModuleBase::requires_grad_(bool required) {
  for (const AnyTensor& parameter : parameters()) parameter.requires_grad_(required);
  return *this;
}

DEVSEL_INLINE void ModuleBase::zero_grad(bool set_to_none) {
  for (const AnyTensor& parameter : parameters()) {
    detail::clear_grad(*handle_of(parameter), set_to_none);
  }
}

DEVSEL_INLINE std::string ModuleBase::str() const {
  const Members own = list();
  const std::string settings = extra_repr();
  const bool is_one_line = own.children_.empty() && settings.find('\n') == std::string::npos;
  if (is_one_line) return type_name() + "(" + settings + ")";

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

DEVSEL_INLINE std::string ModuleBase::indented(const std::string& text) {
  std::string result;
  for (const char letter : text) result += letter == '\n' ? "\n  " : std::string{letter};
  return result;
}

DEVSEL_INLINE Members ModuleBase::list() const {
  Members own;
  // members() is not const, since it passes children by non-const reference, but it changes
  // nothing.
  const_cast<ModuleBase*>(this)->members(own);
  return own;
}

DEVSEL_INLINE ModuleBase::NamedTensors ModuleBase::distinct(NamedTensors Members::* group) const {
  NamedTensors found;
  std::set<const detail::TensorState*> seen;
  visit("", [&](const std::string& prefix, const Members& own) {
    for (const auto& [name, tensor] : own.*group) {
      if (seen.insert(handle_of(tensor).get()).second) found.emplace_back(prefix + name, tensor);
    }
  });
  return found;
}

DEVSEL_INLINE std::vector<AnyTensor> ModuleBase::without_names(const NamedTensors& named) {
  std::vector<AnyTensor> tensors;
  tensors.reserve(named.size());
  for (const auto& [name, tensor] : named) tensors.push_back(tensor);
  return tensors;
}

}  // namespace devsel::nn
