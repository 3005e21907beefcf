#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <devsel/optim/slot.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel {
namespace detail {

class UpdateBatch;

void check_at_least_zero(const char* optimizer, const char* option, double value);

}  // namespace detail

namespace optim {

/// The base class of SGD, Adam and AdamW.
class Optimizer {
 public:
  virtual ~Optimizer() = default;
  Optimizer(Optimizer&&) = default;
  Optimizer& operator=(Optimizer&&) = default;

  /// Updates each parameter that has a gradient.
  void step();

  /// Releases the gradients if `set_to_none`, and otherwise fills them with zeros.
  void zero_grad(bool set_to_none = true);

  double lr() const { return lr_; }

  void set_lr(double lr);

  /// The state holds "lr" and, for the parameter at each position N, "state.N.step" and its moments
  /// under PyTorch's names, such as "state.N.exp_avg". The moments share memory with the optimiser.
  StateDict state_dict();

  /// Loads the state of an optimiser of the same kind, over parameters of the same shapes. If the
  /// state does not match, it throws and changes nothing.
  void load_state_dict(const StateDict& state);

 private:
  friend class Adam;
  friend class SGD;

  Optimizer(const char* name, const std::vector<AnyTensor>& parameters, double lr,
            std::vector<const char*> moment_names);

  virtual void update(const detail::UpdateBatch& batch) const = 0;

  /// The state dict key "state.<position>.<field>".
  static std::string key(std::size_t position, const char* field);

  const char* name_;
  double lr_ = 0;
  std::vector<const char*> moment_names_;
  std::vector<detail::OptimizerSlot> slots_;
};

}  // namespace optim
}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/optimizer-inl.hpp>
#endif
