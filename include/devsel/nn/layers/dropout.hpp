#pragma once

#include <string>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/sampling/sampling.hpp>

namespace devsel {
namespace detail {

/// `Axes` is the number of dimensions of a channel, or 0 to drop single elements.
template <class Derived, int Axes>
struct DropoutLayer : nn::Module<Derived> {  // NOLINT(bugprone-crtp-constructor-accessibility)
  double p;

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
  explicit DropoutLayer(double probability) : p{probability} { check_fraction("Dropout", "p", p); }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    if constexpr (Axes == 0) {
      return dropout(x, p, this->is_training());
    } else {
      return channel_dropout("Dropout", x, Axes, p, this->is_training());
    }
  }

  std::string extra_repr() const override {
    return fmt::format("p={}, inplace=False", python_float(p));
  }

 private:
  bool has_mode() const override { return true; }
};

}  // namespace detail

namespace nn {

/// Drops elements with probability `p` in training, and does nothing in evaluation.
struct Dropout : detail::DropoutLayer<Dropout, 0> {
  explicit Dropout(double probability = 0.5) : DropoutLayer{probability} {}
};

// These drop whole channels.

struct Dropout1d : detail::DropoutLayer<Dropout1d, 1> {
  explicit Dropout1d(double probability = 0.5) : DropoutLayer{probability} {}
};

struct Dropout2d : detail::DropoutLayer<Dropout2d, 2> {
  explicit Dropout2d(double probability = 0.5) : DropoutLayer{probability} {}
};

struct Dropout3d : detail::DropoutLayer<Dropout3d, 3> {
  explicit Dropout3d(double probability = 0.5) : DropoutLayer{probability} {}
};

}  // namespace nn
}  // namespace devsel
