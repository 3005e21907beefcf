#pragma once

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>

// Models spend little time in these functions, so their gradients have no kernels.

namespace devsel::detail {

struct LibmFunction {
  using NotVectorizedFor = ComputeFloats;
};

struct Asin : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::asin(x);
  }
};

struct Acos : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::acos(x);
  }
};

struct Atan : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::atan(x);
  }
};

struct Sinh : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::sinh(x);
  }
};

struct Cosh : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::cosh(x);
  }
};

struct Asinh : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::asinh(x);
  }
};

struct Acosh : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::acosh(x);
  }
};

struct Atanh : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::atanh(x);
  }
};

struct Expm1 {
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::expm1(x);
  }
};

struct Exp2 : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::exp2(x);
  }
};

struct Log2 : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::log2(x);
  }
};

struct Log10 : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::log10(x);
  }
};

struct Erfc : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x) const {
    return math::erfc(x);
  }
};

struct Atan2 : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T y, T x) const {
    return math::atan2(y, x);
  }
};

struct Hypot : LibmFunction {
  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x, T y) const {
    return math::hypot(x, y);
  }
};

struct LogAddExp {
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T a, T b) const {
    const T gap = math::select(a == b, T{0}, math::abs(a - b));  // Both may be infinite.
    return Maximum{}(a, b) + math::log1p_exp(-gap);
  }
};

struct XLogY {
  using NotVectorizedFor = TypeList<double>;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE T operator()(T x, T y) const {
    return math::select(x == 0 && !math::is_nan(y), T{0}, x * math::log(y));
  }
};

using SpecialKernels = FunctorOps<Map, Asin, Acos, Atan, Sinh, Cosh, Asinh, Acosh, Atanh, Expm1,
                                  Exp2, Log2, Log10, Erfc, Atan2, Hypot, LogAddExp, XLogY>;

}  // namespace devsel::detail
