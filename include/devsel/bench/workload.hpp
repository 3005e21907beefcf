#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/bench/timing.hpp>
#include <devsel/core/device.hpp>
#include <devsel/tensor/factories.hpp>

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

  /// What one call gives, as a contiguous copy on the host. Undefined if it gives nothing.
  AnyTensor result_on(Device device) const {
    const AnyTensor result = call_(device, inputs_on(device));
    return result.defined() ? copy_to(DeviceType::cpu, result.detach()) : result;
  }

  Timing time_on(Device device, const Sampling& sampling) const {
    const Tensors inputs = inputs_on(device);
    const auto call = [&] { call_(device, inputs); };
    return devsel::bench::time(device, call, sampling);
  }

  Timing time_with_transfers(Device device, const Sampling& sampling) const {
    const auto round_trip = [&] {
      const AnyTensor result = call_(device, inputs_on(device));
      if (result.defined()) (void)result.cpu();
    };
    return devsel::bench::time(device, round_trip, sampling);
  }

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

  /// Always a copy, so that a function which works in place spoils nothing for the next device.
  static AnyTensor copy_to(Device device, const AnyTensor& tensor) {
    return tensor.device() == resolve(device) ? tensor.clone() : tensor.to(device);
  }

  Tensors inputs_on(Device device) const {
    Tensors copies;
    copies.reserve(inputs_.size());
    for (const AnyTensor& input : inputs_) copies.push_back(copy_to(device, input));
    return copies;
  }

  Tensors inputs_;
  Call call_;
};

}  // namespace devsel::detail::bench
