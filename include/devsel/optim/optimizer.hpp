#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <devsel/optim/param_group.hpp>
#include <devsel/optim/parameter_state.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::optim {

/// The base class of optimisers. For one of your own, derive from it and override `update`.
class Optimizer {
 public:
  virtual ~Optimizer() = default;
  Optimizer(Optimizer&&) = default;
  Optimizer& operator=(Optimizer&&) = default;

  /// Updates each parameter that has a gradient.
  void step();

  /// Releases the gradients if `set_to_none`, and otherwise fills them with zeros.
  void zero_grad(bool set_to_none = true);

  /// The first group's learning rate.
  double lr() const { return groups_.front()["lr"]; }

  /// Sets every group's learning rate.
  void set_lr(double lr);

  /// The constructor's parameters, and then each group that was added. Adding a group invalidates
  /// the span.
  std::span<ParamGroup> param_groups() { return groups_; }
  std::span<const ParamGroup> param_groups() const { return groups_; }

  /// Adds parameters with options of their own, as in `{{"lr", 0.1}}`. Those that are left out are
  /// the constructor's.
  void add_param_group(const std::vector<AnyTensor>& parameters,
                       std::initializer_list<std::pair<const char*, GroupOption>> options = {});

  /// The state holds "method", as text; each option, such as "lr", with "param_groups.G." before it
  /// in every group but the first; "initial_lr" likewise, once a scheduler has set it; the "size"
  /// of each added group; and for the parameter at each position N, "state.N.step" and its moments,
  /// such as "state.N.exp_avg", and "state.N.master" if it is of half precision. The moments share
  /// memory with the optimiser.
  StateDict state_dict();

  /// Loads the options and the moments of an optimiser of the same method, over parameters of the
  /// same shapes. If the state does not match, it throws and changes nothing.
  void load_state_dict(const StateDict& state);

 protected:
  using MomentNames = std::vector<const char*>;

  /// `method` is the name for messages and for the saved state. `defaults` must have "lr".
  /// `moments` names the tensors that are kept, and saved, for each parameter.
  Optimizer(std::string method, const std::vector<AnyTensor>& parameters, ParamGroup defaults,
            MomentNames moments = {});

  /// Takes one step for those of a group's parameters that have a gradient. It runs inside a NoGrad
  /// scope, and each `steps` already counts this step.
  virtual void update(const std::vector<ParameterState*>& states, const ParamGroup& group) = 0;

  /// Throws if an option is out of range. `op` starts the message. It is called before each step,
  /// and for added and loaded groups; the derived constructor must call it itself.
  virtual void check_options(const char* /*op*/, const ParamGroup& /*group*/) const {}

  /// Override it if the moments depend on the options.
  virtual MomentNames moments_for(const ParamGroup& /*group*/) const { return moments_; }

  const char* method() const { return method_.c_str(); }

 private:
  void check_group(const char* op, const ParamGroup& group) const;
  void append_group(const std::vector<AnyTensor>& parameters, ParamGroup group);

  /// Replaces the options of `group`, a copy of group `g`, with those in the state, and checks
  /// them.
  void read_options(const StateDict& state, std::size_t g, ParamGroup& group) const;

  /// The state that this optimiser would have with these groups' options.
  StateDict state_with(const std::vector<ParamGroup>& groups, bool has_options);
  static std::string option_key(std::size_t group, const std::string& option);
  static std::string state_key(std::size_t position, const char* field);

  std::string method_;
  ParamGroup defaults_;
  MomentNames moments_;
  std::vector<ParamGroup> groups_;
  std::vector<ParameterState> states_;  ///< In the order of the groups.
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/optimizer-inl.hpp>
#endif
