#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/tensor/tensor.hpp>

namespace devsel::optim {

/// A parameter, and what an optimiser remembers about it.
struct ParameterState {
  AnyTensor parameter;     ///< For one of half precision, its float master, with a float gradient.
  std::int64_t steps = 0;  ///< How many it has taken.
  std::vector<std::pair<std::string, AnyTensor>> moments = {};

  /// A tensor like the parameter, which starts as zeros. It follows the parameter to its device.
  /// Throws unless the optimiser lists the name, since that moment would not be saved.
  AnyTensor moment(std::string_view name);

 private:
  friend class Optimizer;

  /// Like `moment`, but creates one that does not exist yet.
  AnyTensor ensure_moment(std::string_view name);
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/parameter_state-inl.hpp>
#endif
