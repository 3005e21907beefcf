#pragma once

#include <utility>
#include <vector>

#include <devsel/optim/optimizer.hpp>

namespace devsel::optim {

struct AdamOptions {
  double lr = 1e-3;
  std::pair<double, double> betas = {0.9, 0.999};
  double eps = 1e-8;
  double weight_decay = 0;
};

struct AdamWOptions {
  double lr = 1e-3;
  std::pair<double, double> betas = {0.9, 0.999};
  double eps = 1e-8;
  double weight_decay = 1e-2;
};

/// A group's own options, for Adam and AdamW. Those that are left out are the constructor's.
struct AdamGroupOptions {
  GroupOption lr = {};
  GroupBetas betas = {};
  GroupOption eps = {};
  GroupOption weight_decay = {};
};

class Adam : public Optimizer {
 public:
  explicit Adam(const std::vector<AnyTensor>& parameters, const AdamOptions& options = {});

  void add_param_group(const std::vector<AnyTensor>& parameters,
                       const AdamGroupOptions& options = {});

 private:
  friend class AdamW;

  Adam(const char* name, const std::vector<AnyTensor>& parameters, const AdamOptions& options,
       bool decouples_decay);

  // Declared inline, so that a header-only file emits the vtable only if it uses this class.
  DEVSEL_INLINE void update(const std::vector<ParameterState*>& states,
                            const ParamGroup& group) override;
  DEVSEL_INLINE void check_options(const char* op, const ParamGroup& group) const final;

  bool decouples_decay_;
};

/// Adam with decoupled weight decay, which shrinks the parameters directly and does not enter the
/// moment estimates.
class AdamW final : public Adam {
 public:
  explicit AdamW(const std::vector<AnyTensor>& parameters, const AdamWOptions& options = {})
      : Adam{"AdamW",
             parameters,
             {options.lr, options.betas, options.eps, options.weight_decay},
             true} {}
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/adam-inl.hpp>
#endif
