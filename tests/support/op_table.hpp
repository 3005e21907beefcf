#pragma once

// One row describes an op, and `OpTable::check` then tries it for each of its dtypes and cases:
//
// - its result and gradients against PyTorch's, from a file beside the test;
// - its gradients against finite differences, in double;
// - on the device under test, with each layout of its inputs, against the CPU;
// - frozen, against itself.
//
// Half precision is compared with PyTorch in double, on inputs that both such types hold exactly.
// It may be as far from that as torch.testing allows, plus twice the error of PyTorch in half
// precision.
//
// After changing a row, run update_references.py to ask PyTorch again.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/device.hpp"

namespace devsel::test {

using AllTypes = detail::ElementTypes;
using Floats = detail::FloatTypes;
using Integers = detail::TypeList<std::int32_t, std::int64_t, std::uint8_t, std::int8_t>;
using Numbers = detail::Concat<Floats, Integers>;
using Bools = detail::TypeList<bool>;

/// An input whose values are spread over (low, high) in a scrambled order. Floats are all different
/// and none is round, which keeps them off kinks. Integers are rounded down and wrap if unsigned.
struct Values {
  Shape shape;
  double low = -4;
  double high = 4;
  bool differentiable = true;
};

/// One set of inputs.
struct Case {
  std::vector<Values> values = {};   ///< a, b, c, d and e, of the dtype under test.
  std::optional<Values> index = {};  ///< int64.
  std::optional<Shape> mask = {};    ///< bool.
};

/// What a row's function takes. Its PyTorch expression uses the same names.
template <class T>
struct Inputs {
  using Element = T;

  Tensor<T> a, b, c, d, e;
  Tensor<std::int64_t> index;
  Tensor<bool> mask;
};

/// Inputs with their dtype erased.
struct AnyInputs {
  std::vector<AnyTensor> values;
  Tensor<std::int64_t> index;
  Tensor<bool> mask;

  template <class T>
  Inputs<T> as() const {
    const auto at = [&](std::size_t i) {
      return i < values.size() ? values[i].as<T>() : Tensor<T>{};
    };
    return {at(0), at(1), at(2), at(3), at(4), index, mask};
  }
};

/// A row's function for one dtype. Thousands of std::functions would take minutes to compile.
struct RowFunction {
  std::shared_ptr<void> closure;
  AnyTensor (*call)(const void* closure, const AnyInputs& inputs);

  AnyTensor operator()(const AnyInputs& inputs) const { return call(closure.get(), inputs); }
};

struct Row {
  std::string expression;  ///< Python, which may use torch and F. It also names the row.
  std::vector<Case> cases;
  std::vector<std::pair<DType, RowFunction>> functions;
};

class OpTable {
 public:
  /// `reference` names the file of PyTorch's answers, as a path under tests/.
  explicit OpTable(std::string reference) : reference_{std::move(reference)} {}

  /// `function` takes `const auto& in`, an Inputs<T> for each T in `Types`, and gives a tensor.
  template <class Types, class Function>
  void add(std::string expression, const std::vector<Case>& cases, Function function) {
    add_row(std::move(expression), cases, new Function{std::move(function)}, &destroy<Function>,
            calls_for<Function>(Types{}));
  }

  void check() const;

 private:
  struct TypedCall {
    DType dtype;
    decltype(RowFunction::call) call;
  };

  template <class Function, class T>
  static AnyTensor call(const void* function, const AnyInputs& inputs) {
    return (*static_cast<const Function*>(function))(inputs.as<T>());
  }

  template <class Function, class... Ts>
  static std::vector<TypedCall> calls_for(detail::TypeList<Ts...> /*types*/) {
    return {{dtype_of<Ts>, &call<Function, Ts>}...};
  }

  template <class Function>
  static void destroy(void* function) {
    delete static_cast<Function*>(function);
  }

  void add_row(std::string expression, const std::vector<Case>& cases, void* function,
               void (*deleter)(void*), const std::vector<TypedCall>& calls) {
    const std::shared_ptr<void> closure{function, deleter};
    Row& row = rows_.emplace_back(Row{std::move(expression), cases, {}});
    for (const TypedCall& each : calls) row.functions.push_back({each.dtype, {closure, each.call}});
  }

  std::string reference_;
  std::vector<Row> rows_;
};

/// `arity` inputs of one shape, at each size where kernels tend to break: a scalar, empty, one
/// element, odd, and past one block.
std::vector<Case> edge_cases(int arity, double low = -4, double high = 4);

/// One input, of each shape in turn.
std::vector<Case> each_of(const std::vector<Shape>& shapes);

}  // namespace devsel::test
