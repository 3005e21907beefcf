#pragma once

#include <vector>

#include <devsel/optim/optimizer.hpp>

namespace devsel::optim {

struct SGDOptions {
  double lr = 1e-3;
  double momentum = 0;
  double dampening = 0;
  double weight_decay = 0;
  bool nesterov = false;
};

/// A group's own options. Those that are left out are the constructor's.
struct SGDGroupOptions {
  GroupOption lr = {};
  GroupOption momentum = {};
  GroupOption dampening = {};
  GroupOption weight_decay = {};
  GroupOption nesterov = {};
};

/// Stochastic gradient descent, with or without momentum.
class SGD final : public Optimizer {
 public:
  explicit SGD(const std::vector<AnyTensor>& parameters, const SGDOptions& options = {});

  void add_param_group(const std::vector<AnyTensor>& parameters,
                       const SGDGroupOptions& options = {});

 private:
  // Declared inline, so that a header-only file emits the vtable only if it uses this class.
  DEVSEL_INLINE void update(const std::vector<ParameterState*>& states,
                            const ParamGroup& group) override;
  DEVSEL_INLINE void check_options(const char* op, const ParamGroup& group) const override;
  DEVSEL_INLINE MomentNames moments_for(const ParamGroup& group) const override;
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/sgd-inl.hpp>
#endif
