#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/bench/timing.hpp>
#include <devsel/ops/factories/factories.hpp>

namespace devsel::detail::bench {

/// A user's function and its inputs, with their types erased.
class Workload {
 public:
  using Sampling = devsel::bench::Sampling;
  using Timing = devsel::bench::Timing;

  /// `function` must outlive it.
  template <class Function, class... T>
  explicit Workload(Function& function, const Tensor<T>&... inputs)
      : inputs_{inputs.detach().cpu()...},
        call_{erased<T...>(function, std::index_sequence_for<T...>{})} {}

  bool has_inputs() const { return !inputs_.empty(); }

  /// Returns one call's result as a contiguous host copy, or an undefined tensor if there is none.
  AnyTensor result_on(Device device) const;

  Timing time_on(Device device, const Sampling& sampling) const;

  Timing time_with_transfers(Device device, const Sampling& sampling) const;

 private:
  using Tensors = std::vector<AnyTensor>;
  using Call = std::function<AnyTensor(Device, const Tensors&)>;

  template <class... T, class Function, std::size_t... I>
  static Call erased(Function& function, std::index_sequence<I...> /*positions*/) {
    return [&function](Device device, [[maybe_unused]] const Tensors& inputs) -> AnyTensor {
      using Result = std::decay_t<std::invoke_result_t<Function&, Device, Tensor<T>...>>;
      if constexpr (std::is_void_v<Result>) {
        function(device, inputs[I].template as<T>()...);
        return {};
      } else if constexpr (std::is_arithmetic_v<Result>) {
        using Stored = std::conditional_t<std::is_integral_v<Result>, std::int64_t, double>;
        const auto value = static_cast<Stored>(function(device, inputs[I].template as<T>()...));
        return full<Stored>({}, value, DeviceType::cpu);
      } else {
        static_assert(std::is_convertible_v<Result, AnyTensor>,
                      "devsel: a benchmark must return a tensor, a number or nothing");
        return function(device, inputs[I].template as<T>()...);
      }
    };
  }

  /// Always copies, so that an in-place function cannot change the next device's inputs.
  static AnyTensor copy_to(Device device, const AnyTensor& tensor);

  Tensors inputs_on(Device device) const;

  Tensors inputs_;
  Call call_;
};

}  // namespace devsel::detail::bench

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/bench/workload-inl.hpp>
#endif
