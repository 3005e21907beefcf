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

/// Stochastic gradient descent, with or without momentum.
class SGD final : public Optimizer {
 public:
  explicit SGD(const std::vector<AnyTensor>& parameters, const SGDOptions& options = {});

 private:
  // Declared inline, so that a header-only file emits the vtable only if it uses this class.
  DEVSEL_INLINE void update(const detail::UpdateBatch& batch) const override;

  SGDOptions options_;
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/sgd-inl.hpp>
#endif
