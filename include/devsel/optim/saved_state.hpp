#pragma once

// Numbers and text as entries of a state dict, for optimisers and schedulers.

#include <cstdint>
#include <string>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/tensor/loading.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::detail {

template <class T>
void put_number(StateDict& state, const std::string& key, T value) {
  state.set(key, filled<T>("state_dict", {}, value, DeviceType::cpu));
}

inline double stored_double(const StateDict& state, const std::string& key) {
  if (state.at(key).dim() != 0 || !is_floating_point(state.at(key).dtype())) {
    fail<ShapeError>("load_state_dict: \"{}\" is {} {} in the state dict, but must be one float",
                     key, state.at(key).dtype(), state.at(key).shape());
  }
  return with_dtype(state.at(key), DType::float64).as<double>().item();
}

inline void put_list(StateDict& state, const std::string& key, const std::vector<double>& values) {
  state.set(key, from_vector(values, {values.size()}, DeviceType::cpu));
}

inline std::vector<double> stored_list(const StateDict& state, const std::string& key) {
  if (state.at(key).dim() != 1 || !is_floating_point(state.at(key).dtype())) {
    fail<ShapeError>(
        "load_state_dict: \"{}\" is {} {} in the state dict, but must be a list of floats", key,
        state.at(key).dtype(), state.at(key).shape());
  }
  return with_dtype(state.at(key), DType::float64).as<double>().to_vector();
}

inline std::int64_t stored_count(const StateDict& state, const std::string& key) {
  const std::int64_t count = state.get<std::int64_t>(key).item();
  if (count >= 0 && count < INT64_MAX) return count;
  fail<Error>("load_state_dict: \"{}\" is {}, which cannot be a count of steps", key, count);
}

inline void put_method(StateDict& state, const std::string& method,
                       const std::string& key = "method") {
  state.set(key, from_vector(std::vector<std::uint8_t>(method.begin(), method.end()), {-1},
                             DeviceType::cpu));
}

/// Throws if the state names another method.
inline void check_method(const StateDict& state, const std::string& method,
                         const std::string& key = "method") {
  if (!state.contains(key)) return;

  const std::vector<std::uint8_t> bytes = state.get<std::uint8_t>(key).to_vector();
  const std::string stored(bytes.begin(), bytes.end());
  if (stored == method) return;
  fail<Error>("load_state_dict: this state was saved by {}, and cannot be loaded into {}", stored,
              method);
}

}  // namespace devsel::detail
