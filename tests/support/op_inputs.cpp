#include "support/op_inputs.hpp"

#include <cmath>
#include <cstddef>
#include <random>
#include <utility>

namespace devsel::test {
namespace op_inputs {

template <class T>
T element_from(double value) {
  if constexpr (HalfPrecision<T>) {
    return static_cast<float>(BFloat16{value});
  } else if constexpr (std::floating_point<T>) {
    return static_cast<T>(value);
  } else if constexpr (std::same_as<T, bool>) {
    return std::fmod(std::floor(value), 2) != 0;
  } else {
    return static_cast<T>(static_cast<std::int64_t>(std::floor(value)));
  }
}

/// An uninitialised view, so that a kernel which strays into its gaps reads unwritten memory.
AnyTensor allocate_host_tensor(const Shape& shape, DType dtype, Device device,
                               Arrangement arrangement) {
  const auto room = [&](const Shape& sizes) {
    return AnyTensor{detail::allocate("test", sizes, dtype, device)};
  };
  Shape order;
  Shape reversed;
  for (int d = shape.dim() - 1; d >= 0; --d) {
    order.push_back(d);
    reversed.push_back(shape[d]);
  }

  switch (arrangement) {
    case Arrangement::misaligned: return room({shape.numel() + 1}).slice(0, 1).view(shape);
    case Arrangement::transposed: return room(reversed).permute(order);
    case Arrangement::every_other: return room(shape.with(shape.dim(), 2)).select(-1, 1);
    default: return room(shape);
  }
}

}  // namespace op_inputs

std::vector<double> spread(const Values& values, int salt) {
  const auto count = static_cast<std::size_t>(values.shape.numel());
  const double nudge = 0.2371 + (0.0713 * salt);

  std::vector<double> numbers;
  for (std::size_t i = 0; i < count; ++i) {
    const double fraction = (static_cast<double>(i) + nudge) / static_cast<double>(count);
    // Rounded to float, so that one answer in double serves both float types.
    numbers.push_back(static_cast<float>(values.low + ((values.high - values.low) * fraction)));
  }

  // std::shuffle differs between standard libraries, and the stored answers must not.
  std::mt19937 random{static_cast<unsigned>(salt) + 1};
  for (std::size_t i = count; i > 1; --i) std::swap(numbers[i - 1], numbers[random() % i]);
  return numbers;
}

AnyTensor arranged(const std::vector<double>& values, const Shape& shape, DType dtype,
                   Device device, Arrangement arrangement) {
  AnyTensor host;
  detail::visit_dtype(dtype, [&]<class T>() {
    std::vector<T> elements;
    elements.reserve(values.size());
    for (const double value : values) elements.push_back(op_inputs::element_from<T>(value));
    host = from_vector(elements, shape, DeviceType::cpu);
  });
  return op_inputs::allocate_host_tensor(shape, dtype, device, arrangement).copy_(host).detach();
}

AnyInputs inputs_for(const Case& description, DType dtype, Device device, Arrangement arrangement) {
  int salt = 0;
  const auto input = [&](const Values& values, DType type) {
    return arranged(spread(values, salt++), values.shape, type, device, arrangement);
  };

  AnyInputs inputs;
  for (const Values& values : description.values) {
    const bool has_gradient = values.differentiable && is_floating_point(dtype);
    inputs.values.push_back(input(values, dtype).requires_grad_(has_gradient));
  }
  if (description.index) inputs.index = input(*description.index, DType::int64).as<std::int64_t>();
  if (description.mask) inputs.mask = input({*description.mask}, DType::boolean).as<bool>();
  return inputs;
}

std::vector<Case> each_of(const std::vector<Shape>& shapes) {
  std::vector<Case> cases;
  cases.reserve(shapes.size());
  for (const Shape& shape : shapes) cases.push_back({{Values{shape}}});
  return cases;
}

std::vector<Case> edge_cases(int arity, double low, double high) {
  std::vector<Case> cases;
  for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{1}, Shape{3, 5}, Shape{7, 601}}) {
    cases.push_back({std::vector<Values>(static_cast<std::size_t>(arity), {shape, low, high})});
  }
  return cases;
}

}  // namespace devsel::test
