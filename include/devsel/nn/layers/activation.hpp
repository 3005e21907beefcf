#pragma once

#include <cstdint>
#include <string>

#include <devsel/nn/module/module.hpp>
#include <devsel/ops/activation/activation.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/softmax/softmax.hpp>

namespace devsel::nn {

struct Identity : Module<Identity> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return x;
  }
};

struct ReLU : Module<ReLU> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return relu(x);
  }
};

struct Sigmoid : Module<Sigmoid> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return sigmoid(x);
  }
};

struct Tanh : Module<Tanh> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return tanh(x);
  }
};

struct SiLU : Module<SiLU> {
  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return silu(x);
  }
};

struct GELU : Module<GELU> {
  GeluForm approximate = GeluForm::none;

  GELU() = default;
  explicit GELU(GeluForm form) : approximate{form} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return gelu(x, approximate);
  }

  std::string extra_repr() const override {
    return approximate == GeluForm::tanh ? "approximate='tanh'" : "approximate='none'";
  }
};

struct Softmax : Module<Softmax> {
  std::int64_t dim;

  explicit Softmax(std::int64_t along) : dim{along} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return softmax(x, dim);
  }

  std::string extra_repr() const override { return fmt::format("dim={}", dim); }
};

struct LogSoftmax : Module<LogSoftmax> {
  std::int64_t dim;

  explicit LogSoftmax(std::int64_t along) : dim{along} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return log_softmax(x, dim);
  }

  std::string extra_repr() const override { return fmt::format("dim={}", dim); }
};

struct Softmin : Module<Softmin> {
  std::int64_t dim;

  explicit Softmin(std::int64_t along) : dim{along} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return softmin(x, dim);
  }

  std::string extra_repr() const override { return fmt::format("dim={}", dim); }
};

}  // namespace devsel::nn
