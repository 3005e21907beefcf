#include "support/op_reference.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "support/op_inputs.hpp"

namespace devsel::test {
namespace op_reference {

// update_references.py summarises PyTorch's answers by the same rules.
constexpr std::size_t sample_count = 8;

double weight_at(std::size_t i) { return 1 + (static_cast<double>(i % 7) / 8); }

std::string json_of(const std::string& name, const AnyTensor& tensor) {
  return fmt::format(R"("{}": {{"dtype": "{}", "shape": {}, "grad": {}, "values": [{}]}})", name,
                     tensor.dtype(), tensor.shape(), tensor.requires_grad(),
                     fmt::join(values_of(tensor), ", "));
}

std::string json_of(const AnyInputs& inputs) {
  std::vector<std::string> fields;
  fields.reserve(inputs.values.size() + 2);
  for (const AnyTensor& value : inputs.values) {
    fields.push_back(json_of({"abcde"[fields.size()]}, value));
  }
  if (inputs.index.defined()) fields.push_back(json_of("index", inputs.index));
  if (inputs.mask.defined()) fields.push_back(json_of("mask", inputs.mask));
  return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

/// The dtype whose question serves `dtype` too. PyTorch answers it in double, if it is for floats.
DType reference_dtype(DType dtype) {
  if (dtype == DType::float16) return DType::bfloat16;
  return dtype == DType::float32 ? DType::float64 : dtype;
}

}  // namespace op_reference

OpReference::OpReference(const std::string& path) {
  std::ifstream stream{file(path)};
  std::string expression;
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with(' ')) {
      expression = line;
      continue;
    }
    std::istringstream words{line};
    std::string label;
    Answer answer;
    words >> label >> answer.dtype >> answer.shape;
    for (std::string word; words >> word;) {
      if (word.starts_with('~')) {
        answer.rounding_error = std::stod(word.substr(1));
      } else {
        answer.numbers.push_back(std::strtod(word.c_str(), nullptr));
      }
    }
    answers_[fmt::format("{} {}", expression, label)] = answer;
  }
}

Tolerance OpReference::tolerance(const std::string& key, DType result, DType dtype) const {
  const bool is_narrower = is_floating_point(dtype) && dtype != DType::float64;
  Tolerance allowed = Tolerance::of(is_narrower && is_floating_point(result) ? dtype : result);
  if (detail::is_half_precision(dtype) && contains(key)) {
    const double epsilon = dtype == DType::float16 ? 0x1p-10 : 0x1p-7;
    allowed.absolute += 2 * answers_.at(key).rounding_error * epsilon;
  }
  return allowed;
}

void OpReference::check(const std::string& key, const AnyTensor& actual, DType dtype) const {
  INFO("against PyTorch: " << key);
  if (!contains(key)) FAIL("there is no such answer; run tests/support/update_references.py");
  const Answer& answer = answers_.at(key);

  const bool is_narrower = is_floating_point(dtype) && dtype != DType::float64;
  const bool follows_input = is_narrower && actual.dtype() == dtype;
  if (follows_input) {
    CHECK(answer.dtype.starts_with("float"));
  } else {
    CHECK(to_string(actual.dtype()) == answer.dtype);
  }
  REQUIRE(fmt::format("({})", fmt::join(actual.shape(), ",")) == answer.shape);

  const std::vector<double> values = values_of(actual);
  const Tolerance tolerance = this->tolerance(key, actual.dtype(), dtype);
  const std::size_t count = std::min(values.size(), op_reference::sample_count);
  std::vector<double> samples(count);
  for (std::size_t i = 0; i < count; ++i) samples[i] = values[i * values.size() / count];
  check_close(samples, {answer.numbers.begin() + 1, answer.numbers.end()}, tolerance);

  // The sum may be out by no more than it could be if each element passed.
  double total = 0;
  double allowance = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    const double weight = op_reference::weight_at(i);
    total += weight * values[i];
    allowance += weight * (tolerance.absolute + (tolerance.relative * std::abs(values[i])));
  }
  INFO("the weighted sum of all elements");
  check_close(std::vector{total}, std::vector{answer.numbers.front()}, {1e-14, allowance});
}

std::string reference_key(const Row& row, DType dtype, std::size_t case_index) {
  return fmt::format("{} {}/{}", row.expression, op_reference::reference_dtype(dtype), case_index);
}

void export_questions(const std::filesystem::path& path, const std::vector<Row>& rows) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream stream{path};
  for (const Row& row : rows) {
    for (const auto& [dtype, function] : row.functions) {
      for (std::size_t i = 0; i < row.cases.size(); ++i) {
        const DType asked = op_reference::reference_dtype(dtype);
        const AnyInputs inputs = inputs_for(row.cases[i], asked, {}, Arrangement::contiguous);
        stream << fmt::format(R"({{"expression": "{}", "label": "{}/{}", "inputs": {}}})",
                              row.expression, asked, i, op_reference::json_of(inputs))
               << '\n';
      }
    }
  }
  REQUIRE(stream.flush());
}

}  // namespace devsel::test
