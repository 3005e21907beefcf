#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/tensor/loading.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::detail {

inline std::vector<std::string> keys_only_in(const StateDict& one, const StateDict& other) {
  std::vector<std::string> keys;
  for (const auto& [name, tensor] : one) {
    if (!other.contains(name)) keys.push_back(name);
  }
  return keys;
}

/// The names of each tensor that `own` has more than once.
inline std::vector<std::vector<std::string>> tied_names(const StateDict& own) {
  std::map<std::pair<const Storage*, std::int64_t>, std::vector<std::string>> by_address;
  for (const auto& [name, tensor] : own) {
    std::vector<std::string>& names =
        by_address[{handle_of(tensor)->storage.get(), handle_of(tensor)->layout.offset}];
    if (tensor.numel() == 0) continue;
    if (names.empty() || are_same_elements(*handle_of(own.at(names.front())), *handle_of(tensor))) {
      names.push_back(name);
    }
  }

  std::vector<std::vector<std::string>> ties;
  for (auto& [address, names] : by_address) {
    if (names.size() > 1) ties.push_back(std::move(names));
  }
  return ties;
}

/// Whether two tensors of one shape would load as the same bits.
inline bool load_alike(const AnyTensor& a, const AnyTensor& b, DType dtype) {
  if (a.dtype() == b.dtype() && are_same_elements(*handle_of(a), *handle_of(b))) return true;

  const NoGrad no_grad;
  const Handle first = contiguous_on_host("load_state_dict", handle_of(with_dtype(a, dtype)));
  const Handle second = contiguous_on_host("load_state_dict", handle_of(with_dtype(b, dtype)));
  return std::memcmp(first->data(), second->data(), first->nbytes()) == 0;
}

DEVSEL_INLINE IncompatibleKeys check_loadable(const StateDict& own, const StateDict& state,
                                              bool strict, std::string_view owner) {
  std::string problems;
  const auto add = [&](const std::string& name, const std::string& problem) {
    problems += fmt::format("{}\"{}\" {}", problems.empty() ? "" : "; ", name, problem);
  };

  for (const auto& [name, target] : own) {
    if (!state.contains(name)) continue;

    const AnyTensor source = state.at(name);
    const bool both_floats = is_floating_point(source.dtype()) && is_floating_point(target.dtype());

    if (source.shape() != target.shape()) {
      add(name, fmt::format("has shape {} in the state dict and {} in {}", source.shape(),
                            target.shape(), owner));
    } else if (source.dtype() != target.dtype() && !both_floats) {
      add(name, fmt::format("is {} in the state dict and {} in {}", source.dtype(), target.dtype(),
                            owner));
    }
  }

  IncompatibleKeys keys{keys_only_in(own, state), keys_only_in(state, own)};
  const bool all_fit = problems.empty();
  for (const std::vector<std::string>& names : tied_names(own)) {
    const auto given = std::find_if(names.begin(), names.end(),
                                    [&](const auto& name) { return state.contains(name); });
    if (given == names.end()) continue;

    for (const std::string& name : names) {
      if (!state.contains(name)) {
        std::erase(keys.missing_keys, name);
      } else if (all_fit && !load_alike(state.at(name), state.at(*given), own.at(name).dtype())) {
        add(name, fmt::format("is tied to \"{}\" in {}, but has other values in the state dict",
                              *given, owner));
      }
    }
  }

  if (strict) {
    for (const auto& name : keys.missing_keys) add(name, "is missing from the state dict");
    for (const auto& name : keys.unexpected_keys) add(name, fmt::format("is not in {}", owner));
  }
  if (!problems.empty()) fail<ShapeError>("load_state_dict: {}", problems);
  return keys;
}

DEVSEL_INLINE AnyTensor with_dtype(const AnyTensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;

  Tensor<float> floats;
  AnyTensor result;
  visit_dtype<FloatTypes>(tensor.dtype(),
                          [&]<class T>() { floats = tensor.as<T>().template to<float>(); });
  visit_dtype<FloatTypes>(dtype, [&]<class T>() { result = floats.to<T>(); });
  return result;
}

DEVSEL_INLINE void load_into(const StateDict& own, const StateDict& state) {
  const NoGrad no_grad;
  std::set<const Storage*> written;
  for (const auto& [name, target] : own) written.insert(handle_of(target)->storage.get());

  // A source may be another of the owner's tensors, which must be read before it is written.
  StateDict sources;
  for (const auto& [name, target] : own) {
    if (!state.contains(name)) continue;
    const AnyTensor source = state.at(name);
    if (target.device().is_meta() != source.device().is_meta())
      check_has_values("load_state_dict", DeviceType::meta);
    check_writable("load_state_dict", handle_of(target));
    if (source.dtype() == target.dtype() &&
        are_same_elements(*handle_of(source), *handle_of(target)))
      continue;
    sources.set(name, written.contains(handle_of(source)->storage.get()) ? source.clone() : source);
  }

  for (const auto& [name, source] : sources) {
    const AnyTensor target = own.at(name);
    target.copy_(with_dtype(source, target.dtype()));
  }
}

DEVSEL_INLINE StateDict tensors_to_assign(const StateDict& own, const StateDict& state) {
  const NoGrad no_grad;
  std::map<std::string, std::string> leaders;  // For a tied name, the one whose tensor it takes.
  for (const std::vector<std::string>& names : tied_names(own)) {
    const auto given = std::find_if(names.begin(), names.end(),
                                    [&](const auto& name) { return state.contains(name); });
    for (const std::string& name : names) {
      if (given != names.end() && name != *given) leaders[name] = *given;
    }
  }

  StateDict chosen;
  std::map<const Storage*, std::vector<Handle>> taken;
  for (const auto& [name, target] : own) {
    if (!state.contains(name) || leaders.contains(name)) continue;
    const AnyTensor source = with_dtype(state.at(name), target.dtype());
    const Handle& handle = handle_of(source);

    // Training must be able to write to it, and must not thereby change another of the tensors.
    std::vector<Handle>& others = taken[handle->storage.get()];
    const bool needs_copy =
        handle->storage->ownership() == Ownership::read_only || handle->layout.may_overlap() ||
        std::any_of(others.begin(), others.end(),
                    [&](const Handle& other) { return share_memory(*other, *handle); });
    chosen.set(name, needs_copy ? source.clone() : source);
    if (!needs_copy) others.push_back(handle);
  }

  for (const auto& [name, leader] : leaders) chosen.set(name, chosen.at(leader));
  return chosen;
}

}  // namespace devsel::detail
