#include "support/op_table.hpp"

#include <algorithm>
#include <cstddef>

#include <devsel/freeze.hpp>

#include "support/op_inputs.hpp"
#include "support/op_reference.hpp"

namespace devsel::test {
namespace op_table {

using Function = std::function<AnyTensor(const AnyInputs&)>;

/// The gradient that is sent back through a result. update_references.py uses the same.
std::vector<double> incoming_gradient(std::int64_t count) {
  std::vector<double> values;
  values.reserve(static_cast<std::size_t>(count));
  for (std::int64_t i = 0; i < count; ++i)
    values.push_back(static_cast<double>((i * 5 % 11) - 4) / 8);
  return values;
}

struct Outcome {
  AnyTensor result;
  std::vector<AnyTensor> gradients;  ///< Undefined for an input that has none.
};

Outcome run(const Function& function, const AnyInputs& inputs, Arrangement arrangement) {
  Outcome outcome{function(inputs), {}};
  const AnyTensor& result = outcome.result;
  if (result.requires_grad()) {
    result.backward(arranged(incoming_gradient(result.numel()), result.shape(), result.dtype(),
                             result.device(), arrangement));
  }
  for (const AnyTensor& input : inputs.values) outcome.gradients.push_back(input.grad());
  return outcome;
}

void check_against_pytorch(const Outcome& outcome, const OpReference& reference,
                           const std::string& key, DType dtype) {
  reference.check(key, outcome.result, dtype);
  for (std::size_t i = 0; i < outcome.gradients.size(); ++i) {
    const std::string gradient_key = key + "/d" + "abcde"[i];
    if (outcome.gradients[i].defined()) {
      reference.check(gradient_key, outcome.gradients[i], dtype);
    } else {
      INFO(gradient_key << " is missing");
      CHECK_FALSE(reference.contains(gradient_key));
    }
  }
}

void check_against_cpu(const Outcome& actual, const Outcome& expected, const OpReference& reference,
                       const std::string& key, DType dtype) {
  const auto check_same = [&](const AnyTensor& got, const AnyTensor& wanted,
                              const std::string& end) {
    check_close(got, wanted,
                detail::is_half_precision(dtype)
                    ? reference.tolerance(key + end, got.dtype(), dtype)
                    : Tolerance::of(wanted.dtype()));
  };

  CHECK(actual.result.device() == device());
  check_same(actual.result, expected.result, "");
  for (std::size_t i = 0; i < expected.gradients.size(); ++i) {
    INFO("the gradient of " << "abcde"[i]);
    REQUIRE(actual.gradients[i].defined() == expected.gradients[i].defined());
    if (!expected.gradients[i].defined()) continue;
    check_same(actual.gradients[i], expected.gradients[i], std::string{"/d"} + "abcde"[i]);
  }
}

/// With torch.autograd.gradcheck's step and tolerances, for inputs that are small enough.
void check_against_differences(const Function& function, const AnyInputs& inputs,
                               const Outcome& outcome) {
  constexpr double step = 1e-6;
  const NoGrad no_grad;
  const std::vector<double> weights = incoming_gradient(outcome.result.numel());

  for (std::size_t i = 0; i < inputs.values.size(); ++i) {
    if (!outcome.gradients[i].defined() || inputs.values[i].numel() > 200) continue;

    std::vector<double> slopes;
    double* elements = inputs.values[i].as<double>().data_ptr();
    for (double* x = elements; x != elements + inputs.values[i].numel(); ++x) {
      const double original = *x;
      *x = original + step;
      const std::vector<double> above = values_of(function(inputs));
      *x = original - step;
      const std::vector<double> below = values_of(function(inputs));
      *x = original;

      double& slope = slopes.emplace_back();
      for (std::size_t j = 0; j < weights.size(); ++j) {
        if (above[j] != below[j]) slope += weights[j] * (above[j] - below[j]) / (2 * step);
      }
    }
    INFO("finite differences for " << "abcde"[i]);
    check_close(values_of(outcome.gradients[i]), slopes, {1e-3, 1e-5});
  }
}

/// It is traced with each input reversed, so that no value can pass as a constant.
void check_frozen(const Function& function, const AnyInputs& inputs, const AnyTensor& expected,
                  Tolerance tolerance) {
  INFO("frozen");
  AnyInputs examples = inputs;
  for (AnyTensor& example : examples.values) {
    std::vector<double> values = values_of(example);
    std::ranges::reverse(values);
    example = arranged(values, example.shape(), example.dtype(), device());
  }

  try {
    check_close(freeze(function, examples)(inputs), expected, tolerance);
  } catch (const Error& error) {
    // Some ops read values on the host or change an input, and some rows call backward.
    const std::string_view message = error.what();
    if (!message.starts_with("freeze: the model") && !contains(message, "in place") &&
        !message.starts_with("backward: "))
      throw;
  }
}

void check_case(const Row& row, std::size_t index, DType dtype, const Function& function,
                const OpReference& reference) {
  INFO(row.expression << ", " << to_string(dtype) << ", case " << index);
  const std::string key = reference_key(row, dtype, index);
  const AnyInputs on_cpu = inputs_for(row.cases[index], dtype, {}, Arrangement::contiguous);
  const Outcome expected = run(function, on_cpu, Arrangement::contiguous);

  if (device().is_cpu() && dtype == DType::float64 && expected.result.dtype() == dtype) {
    check_against_differences(function, on_cpu, expected);
  }
  for (const Arrangement arrangement : {Arrangement::contiguous, Arrangement::misaligned,
                                        Arrangement::transposed, Arrangement::every_other}) {
    // The layouts in between are handled by code that narrow types share with the others.
    const bool is_inner =
        arrangement == Arrangement::misaligned || arrangement == Arrangement::transposed;
    if (is_inner && detail::is_narrow(dtype) && index % 2 == 0) continue;

    INFO("arrangement " << static_cast<int>(arrangement));
    const AnyInputs inputs = inputs_for(row.cases[index], dtype, device(), arrangement);
    const Outcome actual = run(function, inputs, arrangement);

    check_against_cpu(actual, expected, reference, key, dtype);
    if (arrangement != Arrangement::contiguous) continue;
    check_against_pytorch(actual, reference, key, dtype);
    if (index % 2 == 0 && dtype != DType::float64 && dtype != DType::float16 &&
        !inputs.values.empty())
      check_frozen(function, inputs, actual.result,
                   reference.tolerance(key, actual.result.dtype(), dtype));
  }
}

}  // namespace op_table

void OpTable::check() const {
  const std::string folder{detail::environment("DEVSEL_TEST_EXPORT_DIR")};
  if (!folder.empty()) return export_questions(folder + "/" + reference_, rows_);

  const OpReference reference{reference_};
  for (const Row& row : rows_) {
    for (const auto& [dtype, function] : row.functions) {
      for (std::size_t i = 0; i < row.cases.size(); ++i) {
        op_table::check_case(row, i, dtype, function, reference);
      }
    }
  }
}

}  // namespace devsel::test
