#pragma once

#include <vector>

#include <devsel/optim/optimizer.hpp>

namespace devsel::optim {

struct RMSpropOptions {
  double lr = 1e-2;
  double alpha = 0.99;
  double eps = 1e-8;
  double weight_decay = 0;
  double momentum = 0;
  bool centered = false;
};

/// A group's own options. Those that are left out are the constructor's.
struct RMSpropGroupOptions {
  GroupOption lr = {};
  GroupOption alpha = {};
  GroupOption eps = {};
  GroupOption weight_decay = {};
  GroupOption momentum = {};
  GroupOption centered = {};
};

/// Divides each gradient by the root of a running mean of its square.
class RMSprop final : public Optimizer {
 public:
  explicit RMSprop(const std::vector<AnyTensor>& parameters, const RMSpropOptions& options = {});

  void add_param_group(const std::vector<AnyTensor>& parameters,
                       const RMSpropGroupOptions& options = {});

 private:
  // Declared inline, so that a header-only file emits the vtable only if it uses this class.
  DEVSEL_INLINE void update(const std::vector<ParameterState*>& states,
                            const ParamGroup& group) override;
  DEVSEL_INLINE void check_options(const char* op, const ParamGroup& group) const override;
  DEVSEL_INLINE MomentNames moments_for(const ParamGroup& group) const override;
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/rmsprop-inl.hpp>
#endif
