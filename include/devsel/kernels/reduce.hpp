#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/core/dtype.hpp>
#include <devsel/kernels/arithmetic.hpp>
#include <devsel/kernels/math.hpp>
#include <devsel/kernels/op_list.hpp>

// A reducer's `Of<T>` turns each element into a State with `lift`, merges states in any order with
// `combine`, starting from `identity`, and turns the last one into the result with `finish`.

namespace devsel::detail {

/// out[outer, inner] = the reduction of in[outer, length, inner] over its middle. Both contiguous.
template <class Reducer, Element T>
  requires requires { typename Reducer::template Of<T>; }
struct Reduce {
  using Steps = typename Reducer::template Of<T>;
  using State = decltype(Steps::identity());
  using Out = decltype(Steps::finish(Steps::identity(), 0));

  Out* out;
  const T* in;
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;
};

/// A running sum or product. Floats are held in double, which keeps long sums accurate.
template <class Operation, int Identity>
struct Accumulation {
  template <Element T>
  struct Of {
    using State = Wide<T>;
    using Out = std::conditional_t<std::floating_point<T>, T, std::int64_t>;

    DEVSEL_HOST_DEVICE static State identity() { return Identity; }
    DEVSEL_HOST_DEVICE static State lift(T x, std::int64_t /*index*/) { return x; }
    DEVSEL_HOST_DEVICE static State combine(State a, State b) { return Operation{}(a, b); }

    DEVSEL_HOST_DEVICE static Out finish(State total, std::int64_t /*count*/) {
      return static_cast<Out>(total);
    }
  };
};

using Sum = Accumulation<Add, 0>;
using Product = Accumulation<Mul, 1>;

struct Mean {
  template <std::floating_point T>
  struct Of : Sum::Of<T> {
    DEVSEL_HOST_DEVICE static T finish(double total, std::int64_t count) {
      return static_cast<T>(total / static_cast<double>(count));
    }
  };
};

/// The greatest or the least element; NaN if there is one.
template <bool Greatest>
struct Extreme {
  template <Element T>
  struct Of {
    DEVSEL_HOST_DEVICE static T identity() {
      if constexpr (std::floating_point<T>) {
        return Greatest ? -math::infinity<T> : math::infinity<T>;
      } else {
        return Greatest ? math::lowest<T> : math::highest<T>;
      }
    }

    DEVSEL_HOST_DEVICE static T lift(T x, std::int64_t /*index*/) { return x; }
    DEVSEL_HOST_DEVICE static T finish(T best, std::int64_t /*count*/) { return best; }

    DEVSEL_HOST_DEVICE static T combine(T a, T b) {
      return std::conditional_t<Greatest, Maximum, Minimum>{}(a, b);
    }
  };
};

/// The index of the first greatest or least element; of the first NaN if there is one.
template <bool Greatest>
struct ArgExtreme {
  template <Element T>
  struct Of {
    using ValueSteps = typename Extreme<Greatest>::template Of<T>;

    struct State {
      T value;
      std::int64_t index;
    };

    DEVSEL_HOST_DEVICE static State identity() {
      return {ValueSteps::identity(), math::highest<std::int64_t>};
    }

    DEVSEL_HOST_DEVICE static State lift(T x, std::int64_t index) { return {x, index}; }

    DEVSEL_HOST_DEVICE static State combine(State a, State b) {
      if (beats(a.value, b.value)) return a;
      return beats(b.value, a.value) || b.index < a.index ? b : a;
    }

    DEVSEL_HOST_DEVICE static std::int64_t finish(State best, std::int64_t /*count*/) {
      return best.index;
    }

   private:
    DEVSEL_HOST_DEVICE static bool beats(T a, T b) {
      return (Greatest ? a > b : a < b) || (math::is_nan(a) && !math::is_nan(b));
    }
  };
};

using Max = Extreme<true>;
using Min = Extreme<false>;
using ArgMax = ArgExtreme<true>;
using ArgMin = ArgExtreme<false>;

using ReduceOps = FunctorOps<Reduce, Sum, Product, Mean, Max, Min, ArgMax, ArgMin>;

}  // namespace devsel::detail
