#pragma once

#include <concepts>

#include <devsel/backend/common/derivative.hpp>
#include <devsel/backend/common/math.hpp>

namespace devsel::detail {

struct Exp : FromOutput {
  static constexpr const char* name = "exp";
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::exp(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T y) {
    return grad * y;
  }
};

struct Log : FromInput {
  static constexpr const char* name = "log";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::log(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    return grad / x;
  }
};

struct Log1p : FromInput {
  static constexpr const char* name = "log1p";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::log1p(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    return grad / (1 + x);
  }
};

struct Sqrt : FromOutput {
  static constexpr const char* name = "sqrt";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::sqrt(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T y) {
    return grad / (2 * y);
  }
};

struct Rsqrt : FromOutput {
  static constexpr const char* name = "rsqrt";

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return 1 / math::sqrt(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T y) {
    return grad * y * y * y / -2;
  }
};

struct Sin : FromInput {
  static constexpr const char* name = "sin";
  using NotVectorizedFor = ComputeFloats;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::sin(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    return grad * math::cos(x);
  }
};

struct Cos : FromInput {
  static constexpr const char* name = "cos";
  using NotVectorizedFor = ComputeFloats;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::cos(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    return -grad * math::sin(x);
  }
};

struct Tanh : FromOutput {
  static constexpr const char* name = "tanh";
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::tanh(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T y) {
    return grad * (1 - (y * y));
  }
};

struct Erf : FromInput {
  static constexpr const char* name = "erf";
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::erf(x);
  }

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE static T gradient(T grad, T x) {
    constexpr auto scale = static_cast<T>(1.1283791670955126);  // 2 / sqrt(pi)
    return grad * scale * math::exp(-x * x);
  }
};

using TranscendentalOps = UnaryOps<Exp, Log, Log1p, Sqrt, Rsqrt, Sin, Cos, Tanh, Erf>;

}  // namespace devsel::detail
