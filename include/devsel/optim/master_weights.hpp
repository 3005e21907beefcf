#pragma once

// Small steps would be rounded away in half precision, so an optimiser updates a float copy of such
// a parameter.

#include <map>
#include <vector>

#include <devsel/backend/cpu/loops/map.hpp>
#include <devsel/optim/kernel.hpp>
#include <devsel/tensor/tensor.hpp>
#include <devsel/tensor/untyped/elementwise.hpp>

namespace devsel::detail {

/// The parameter itself, or for one of half precision, a new master.
inline AnyTensor master_for(const AnyTensor& parameter) {
  return AnyTensor{widened("optimizer", handle_of(parameter))};
}

/// Refuses distinct parameters that overlap, since the last master to be written back would undo
/// the others.
class HalfParameters {
 public:
  void add(const char* op, const AnyTensor& parameter) {
    if (!is_half_precision(parameter.dtype())) return;

    std::vector<Handle>& others = by_storage_[handle_of(parameter)->storage.get()];
    for (const Handle& other : others) {
      if (!share_memory(*other, *handle_of(parameter))) continue;
      fail<Error>("{}: two {} parameters share memory; tie them by using one tensor for both", op,
                  parameter.dtype());
    }
    others.push_back(handle_of(parameter));
  }

 private:
  std::map<const Storage*, std::vector<Handle>> by_storage_;
};

/// Brings a master to its parameter's device, and takes over any values that were changed since the
/// last step, as by load_state_dict.
inline void follow_parameter(AnyTensor& master, const AnyTensor& parameter) {
  if (master.device().is_meta()) master = master_for(parameter);
  master = master.to(parameter.device());
  const TensorState& values = *handle_of(master);
  map_into("optimizer", values, FollowParameter{parameter.dtype() == DType::bfloat16},
           Input<float>{&values}, Input<float>{handle_of(parameter).get()});
}

}  // namespace devsel::detail
