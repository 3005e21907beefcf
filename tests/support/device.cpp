#include "support/device.hpp"

#include <cmath>
#include <cstddef>

namespace devsel::test {

Device device() {
  const std::string_view name = detail::environment("DEVSEL_TEST_DEVICE");
  return select_device(name.empty() ? "cpu" : name);
}

std::filesystem::path file(const std::string& name) {
  const std::string_view moved = detail::environment("DEVSEL_TEST_DIR");
  return std::filesystem::path{moved.empty() ? DEVSEL_TEST_DIR : moved} / name;
}

std::vector<double> values_of(const AnyTensor& tensor) {
  std::vector<double> values;
  detail::visit_dtype(tensor.dtype(), [&]<class T>() {
    for (const T value : tensor.as<T>().to_vector()) values.push_back(static_cast<double>(value));
  });
  return values;
}

Tolerance Tolerance::of(DType dtype) {
  if (dtype == DType::float32) return {1.3e-6, 1e-5};
  if (dtype == DType::float16) return {1e-3, 1e-5};
  if (dtype == DType::bfloat16) return {1.6e-2, 1e-5};
  return dtype == DType::float64 ? Tolerance{1e-10, 1e-10} : Tolerance{};
}

bool Tolerance::accepts(double actual, double expected) const {
  if (!std::isfinite(expected))
    return std::isnan(expected) ? std::isnan(actual) : actual == expected;
  return std::abs(actual - expected) <= absolute + (relative * std::abs(expected));
}

void check_close(const std::vector<double>& actual, const std::vector<double>& expected,
                 Tolerance tolerance) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (tolerance.accepts(actual[i], expected[i])) continue;
    FAIL_CHECK(fmt::format("element {} is {}, but should be {}", i, actual[i], expected[i]));
    return;
  }
}

void check_close(const AnyTensor& actual, const AnyTensor& expected, Tolerance tolerance) {
  REQUIRE(to_string(actual.dtype()) == to_string(expected.dtype()));
  REQUIRE(actual.shape() == expected.shape());
  check_close(values_of(actual), values_of(expected), tolerance);
}

void check_close(const AnyTensor& actual, const AnyTensor& expected) {
  check_close(actual, expected, Tolerance::of(expected.dtype()));
}

void check_values(const AnyTensor& actual, const std::vector<double>& expected) {
  check_close(values_of(actual), expected, Tolerance::of(actual.dtype()));
}

}  // namespace devsel::test
