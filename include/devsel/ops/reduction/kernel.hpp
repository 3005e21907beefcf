#pragma once

#include <cstdint>
#include <type_traits>

#include <devsel/backend/common/op_list.hpp>
#include <devsel/backend/common/reduce.hpp>
#include <devsel/backend/common/squares.hpp>

namespace devsel::detail {

using Product = Accumulation<Mul, 1>;

struct Mean {
  template <FloatingPoint T>
  struct Of : Sum::Of<T> {
    DEVSEL_HOST_DEVICE static T finish(double total, std::int64_t count) {
      return static_cast<T>(total / static_cast<double>(count));
    }
  };
};

/// The sum of the squares, in double.
struct SumOfSquares {
  template <FloatingPoint T>
  struct Of : Sum::Of<double> {
    static constexpr Summed summed = Summed::squares;

    DEVSEL_HOST_DEVICE static double lift(T x, std::int64_t /*index*/) { return double{x} * x; }
  };
};

/// The root of that sum, which is right even where the sum would overflow or underflow.
struct EuclideanNorm {
  template <FloatingPoint T>
  struct Of {
    static constexpr Summed summed = Summed::squares;

    DEVSEL_HOST_DEVICE static Squares<T> identity() { return {}; }
    DEVSEL_HOST_DEVICE static Squares<T> lift(T x, std::int64_t /*index*/) {
      return Squares<T>::of(x);
    }
    DEVSEL_HOST_DEVICE static Squares<T> combine(Squares<T> a, Squares<T> b) { return a + b; }
    DEVSEL_HOST_DEVICE static double finish(Squares<T> total, std::int64_t /*count*/) {
      return total.root();
    }
  };
};

/// The greatest or the least element; NaN if there is one.
template <bool Greatest>
struct Extreme {
  template <Element T>
  struct Of {
    DEVSEL_HOST_DEVICE static T identity() {
      if constexpr (FloatingPoint<T>) {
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

using ReductionKernels =
    FunctorOps<Reduce, Sum, Product, Mean, SumOfSquares, EuclideanNorm, Max, Min, ArgMax, ArgMin>;

}  // namespace devsel::detail
