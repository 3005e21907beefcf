#pragma once

#include <cstdint>
#include <string>

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/nn/module/repr.hpp>
#include <devsel/ops/activation/activation.hpp>

// The less common activations that are curves.

namespace devsel::nn {

struct ELU : Module<ELU> {
  double alpha = 1;

  ELU() = default;
  explicit ELU(double value) : alpha{value} { detail::check_finite("ELU", "alpha", value); }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return elu(x, alpha);
  }

  std::string extra_repr() const override {
    return fmt::format("alpha={}", detail::python_float(alpha));
  }
};

struct SELU : Module<SELU> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return selu(x);
  }
};

struct CELU : Module<CELU> {
  double alpha = 1;

  CELU() = default;
  explicit CELU(double value) : alpha{value} { detail::check_divisor("CELU", "alpha", value); }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return celu(x, alpha);
  }

  std::string extra_repr() const override {
    return fmt::format("alpha={}", detail::python_float(alpha));
  }
};

struct Softplus : Module<Softplus> {
  double beta;
  double threshold;

  Softplus() : Softplus{SoftplusOptions{}} {}
  explicit Softplus(const SoftplusOptions& options)
      : beta{options.beta}, threshold{options.threshold} {
    detail::check_softplus("Softplus", options);
  }

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return softplus(x, {beta, threshold});
  }

  std::string extra_repr() const override {
    return fmt::format("beta={}, threshold={}", detail::python_float(beta),
                       detail::python_float(threshold));
  }
};

struct LogSigmoid : Module<LogSigmoid> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return logsigmoid(x);
  }
};

struct Mish : Module<Mish> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return mish(x);
  }
};

struct Softsign : Module<Softsign> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return softsign(x);
  }
};

struct Tanhshrink : Module<Tanhshrink> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return tanhshrink(x);
  }
};

struct GLU : Module<GLU> {
  std::int64_t dim = -1;

  GLU() = default;
  explicit GLU(std::int64_t along) : dim{along} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return glu(x, dim);
  }

  std::string extra_repr() const override { return fmt::format("dim={}", dim); }
};

}  // namespace devsel::nn
