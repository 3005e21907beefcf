#pragma once

#include <devsel/ops/common/apply.hpp>

// What the elementwise ops that work in place share.

namespace devsel::detail {

/// An operand in a form that can be read while the target is written.
template <class T>
class UpdateSource {
 public:
  UpdateSource(const char* op, const Handle& target, Operand<T> operand)
      : input_{detail::input(operand)} {
    if (operand.tensor == nullptr || handle_of(*operand.tensor) == target) return;

    values_ = unaliased_source(op, *target, handle_of(*operand.tensor));
    input_.tensor = values_.get();
    if (!input_.is_host_scalar()) check_same_device(op, target->device(), values_->device());
  }

  const Input<compute_t<T>>& input() const { return input_; }

 private:
  Input<compute_t<T>> input_;
  Handle values_;
};

/// target = functor(operands...), where the target is one of the operands. `recorded()` computes
/// the same result out of place, with autograd, and must not save the target itself for backward.
template <class T, class Functor, class Recorded, class... In>
void update(const char* op, const Tensor<T>& target, const Functor& functor,
            [[maybe_unused]] Recorded recorded, Operand<In>... operands) {
  const Handle& handle = handle_of(target);
  check_writable(op, handle);

  const auto write = [&](const UpdateSource<In>&... sources) {
    if constexpr (FloatingPoint<T>) {
      if (needs_gradient(operands...)) {
        return overwrite(op, handle, handle_of(recorded()), CopyMode::blocking);
      }
    }
    map_into(op, *handle, functor, sources.input()...);
    handle->storage->bump_version();
  };
  write(UpdateSource<In>{op, handle, operands}...);
}

/// `x`, or a clone if updating `target` would count as changing it. It may be saved for backward.
template <class T>
Tensor<T> safe_from_update(const Tensor<T>& target, const Tensor<T>& x) {
  return x.defined() && handle_of(x)->storage == handle_of(target)->storage ? x.clone() : x;
}

}  // namespace devsel::detail
