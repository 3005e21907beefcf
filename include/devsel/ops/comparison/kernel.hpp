#pragma once

#include <concepts>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>
#include <devsel/core/fault.hpp>

namespace devsel::detail {

struct Equal {
  template <Element T>
  DEVSEL_HOST_DEVICE bool operator()(T a, T b) const {
    return a == b;
  }
};

struct NotEqual {
  template <Element T>
  DEVSEL_HOST_DEVICE bool operator()(T a, T b) const {
    return a != b;
  }
};

struct Less {
  template <Element T>
  DEVSEL_HOST_DEVICE bool operator()(T a, T b) const {
    return a < b;
  }
};

struct LessOrEqual {
  template <Element T>
  DEVSEL_HOST_DEVICE bool operator()(T a, T b) const {
    return a <= b;
  }
};

struct IsClose {
  double relative;
  double absolute;
  bool equal_nan;

  template <FloatingPoint T>
  DEVSEL_HOST_DEVICE bool operator()(T a, T b) const {
    if (a == b || (equal_nan && math::is_nan(a) && math::is_nan(b))) return true;

    const T error = math::abs(a - b);
    const T allowed = static_cast<T>(absolute) + (static_cast<T>(relative) * math::abs(b));
    return error <= allowed && error < math::infinity<T>;
  }
};

struct Where {
  template <Element T>
  DEVSEL_HOST_DEVICE T operator()(bool condition, T if_true, T if_false) const {
    return math::select(condition, if_true, if_false);
  }
};

/// Reports a false element. The op's name is then the whole message.
struct Require {
  FaultReporter faults;

  template <std::same_as<bool> T>
  DEVSEL_HOST_DEVICE T operator()(T holds) const {
    if (!holds) faults.report(Fault::Kind::failed_check);
    return holds;
  }
};

using ComparisonKernels =
    FunctorOps<Map, Equal, NotEqual, Less, LessOrEqual, IsClose, Where, Require, Maximum, Minimum>;

}  // namespace devsel::detail
