#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/backend/common/copy.hpp>
#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/backend/common/op_list.hpp>

namespace devsel::detail {

/// Converts as static_cast does, but is defined for every float: NaN gives 0, and values out of
/// range give the nearest integer. uint8 goes through int64 and wraps, as it does in PyTorch.
template <Element To>
struct Cast {
  template <Element From>
  DEVSEL_HOST_DEVICE To operator()(From x) const {
    if constexpr (std::same_as<To, bool>) {
      return x != From{0};
    } else if constexpr (std::integral<To> && FloatingPoint<From>) {
      using Signed = std::conditional_t<std::is_signed_v<To>, To, std::int64_t>;
      constexpr auto limit = -static_cast<From>(math::lowest<Signed>);

      const bool fits = x > -limit && x < limit;
      const auto truncated = static_cast<Signed>(math::select(fits, x, From{0}));
      const auto floored = math::select(x <= -limit, math::lowest<Signed>, truncated);
      return static_cast<To>(math::select(x >= limit, math::highest<Signed>, floored));
    } else {
      return static_cast<To>(x);
    }
  }
};

using ConversionKernels = Concat<TypeList<UntypedOp<StridedCopy>>,
                                 FunctorOps<Map, Cast<float>, Cast<double>, Cast<std::int32_t>,
                                            Cast<std::int64_t>, Cast<std::uint8_t>, Cast<bool>>>;

}  // namespace devsel::detail
