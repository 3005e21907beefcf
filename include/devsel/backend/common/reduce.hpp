#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/core/dtype.hpp>

// A reducer's `Of<T>` turns each element into a State with `lift`, merges states in any order with
// `combine`, starting from `identity`, and turns the last one into the result with `finish`.

namespace devsel::detail {

/// Reduces a contiguous in[outer, length, inner] over `length`, to a contiguous out[outer, inner].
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

/// Whether a reducer's state is a plain sum in double, which a GPU can compute in a Total. Its `Of`
/// says so in a member named `summed`.
enum class Summed : std::uint8_t { nothing, elements, squares };

/// A running sum or product. Floats are held in double, which keeps long sums accurate.
template <class Operation, int Identity>
struct Accumulation {
  template <Element T>
  struct Of {
    using State = Wide<T>;
    using Out = SumOf<T>;
    static constexpr Summed summed = Identity == 0 ? Summed::elements : Summed::nothing;

    DEVSEL_HOST_DEVICE static State identity() { return Identity; }
    DEVSEL_HOST_DEVICE static State lift(T x, std::int64_t /*index*/) { return x; }
    DEVSEL_HOST_DEVICE static State combine(State a, State b) { return Operation{}(a, b); }

    DEVSEL_HOST_DEVICE static Out finish(State total, std::int64_t /*count*/) {
      return static_cast<Out>(total);
    }
  };
};

using Sum = Accumulation<Add, 0>;

}  // namespace devsel::detail
