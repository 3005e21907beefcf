#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <devsel/tensor/state_dict.hpp>

namespace devsel {

/// The keys that a non-strict load_state_dict skipped.
struct IncompatibleKeys {
  std::vector<std::string> missing_keys;
  std::vector<std::string> unexpected_keys;
};

namespace detail {

/// Throws unless `state` can be loaded into `own`, the tensors of `owner`. The error lists every
/// mismatch.
IncompatibleKeys check_loadable(const StateDict& own, const StateDict& state, bool strict,
                                std::string_view owner);

/// Converts a tensor from one floating-point type to another, by way of float.
AnyTensor with_dtype(const AnyTensor& tensor, DType dtype);

/// Copies `state` into the tensors of `own`. Call check_loadable first.
void load_into(const StateDict& own, const StateDict& state);

/// The tensors whose memory those of `own` are to take over, by name. They are those of `state`,
/// unless one must be converted or copied. Call check_loadable first.
StateDict tensors_to_assign(const StateDict& own, const StateDict& state);

}  // namespace detail
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/tensor/loading-inl.hpp>
#endif
