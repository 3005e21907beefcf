#pragma once

#include <string>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/random/dropout.hpp>

namespace devsel::nn {

/// Drops elements with probability `p` in training, and does nothing in evaluation.
struct Dropout : Module<Dropout> {
  double p;

  explicit Dropout(double probability = 0.5) : p{probability} {
    detail::check_fraction("Dropout", "p", p);
  }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return dropout(x, p, is_training());
  }

  std::string extra_repr() const override {
    return fmt::format("p={}, inplace=False", detail::python_float(p));
  }

 private:
  bool has_mode() const override { return true; }
};

}  // namespace devsel::nn
