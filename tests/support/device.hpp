#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <devsel/device.hpp>

#include "support/catch.hpp"

namespace ds = devsel;

namespace devsel::test {

/// The device under test: DEVSEL_TEST_DEVICE, or else the CPU. It throws where that device cannot
/// be used, so a CUDA run can never quietly pass on the CPU. Tag a test that needs a GPU "[cuda]".
Device device();

/// A file under tests/, or under DEVSEL_TEST_DIR if that is set.
std::filesystem::path file(const std::string& name);

/// The elements in row-major order. It computes nothing on the tensor's device.
std::vector<double> values_of(const AnyTensor& tensor);

/// An element passes if |actual - expected| <= absolute + relative * |expected|, or both are NaN.
struct Tolerance {
  double relative = 0;
  double absolute = 0;

  /// torch.testing's defaults, tightened for double. Integers must be equal.
  static Tolerance of(DType dtype);
  bool accepts(double actual, double expected) const;
};

void check_close(const std::vector<double>& actual, const std::vector<double>& expected,
                 Tolerance tolerance);

/// Checks the dtype, the shape and the values. The two may be on different devices.
void check_close(const AnyTensor& actual, const AnyTensor& expected, Tolerance tolerance);
void check_close(const AnyTensor& actual, const AnyTensor& expected);

/// Checks the values alone, in row-major order.
void check_values(const AnyTensor& actual, const std::vector<double>& expected);

/// A tensor on the device under test.
template <Element T = float>
Tensor<T> make(const detail::NestedList<std::type_identity_t<T>>& values) {
  return tensor<T>(values, device());
}

/// 0, 1, 2... in the given shape, on the device under test.
template <Number T = float>
Tensor<T> counting(const Shape& shape) {
  return arange<T>(static_cast<detail::Wide<T>>(shape.numel()), device()).reshape(shape);
}

}  // namespace devsel::test
