#pragma once

// Turns typed functions into Operators. A function's parameters are those of its signature, in
// order, and may be followed by the model's Device or by the OpCall. Their types say how each
// argument is read.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/graph/call.hpp>
#include <devsel/ops/reduction/extremes.hpp>

namespace devsel::detail::graph {

using Any = const AnyTensor&;
using Int = std::int64_t;
using Ints = std::vector<Int>;

template <class T>
using In = const Tensor<T>&;

template <class T>
using Tensors = std::vector<Tensor<T>>;

/// For an op that devsel has only for numbers, and that PyTorch also takes bools to.
template <class T>
using AsNumber = const Tensor<std::conditional_t<std::same_as<T, bool>, Int, T>>&;

using NumberTypes = TypeList<float, double, std::int32_t, std::int64_t, std::uint8_t>;
using IntegerTypes = TypeList<std::int32_t, std::int64_t, std::uint8_t>;
using ProductTypes = Concat<NumberTypes, HalfTypes>;
using BitTypes = Concat<IntegerTypes, TypeList<bool>>;

template <class T>
inline constexpr bool is_context = std::same_as<T, Device> || std::same_as<T, OpCall>;

template <class T>
decltype(auto) argument_for(OpCall& call, std::size_t position) {
  if constexpr (std::same_as<T, OpCall>) {
    return (call);
  } else if constexpr (std::same_as<T, Device>) {
    return call.device();
  } else {
    return read<T>(call.frame[call.node.arguments[position]]);
  }
}

template <class Result>
DEVSEL_NOINLINE void give(OpCall& call, const Result& result) {
  if constexpr (requires { result.indices; }) {
    give(call, result.values);
    give(call, result.indices);
  } else if constexpr (requires { result.begin(); }) {
    for (const auto& item : result) give(call, item);
  } else {
    call.frame.results.emplace_back(result);
  }
}

template <class Result>
constexpr std::size_t count_of_results() {
  if constexpr (std::is_void_v<Result>) {
    return 0;
  } else if constexpr (requires(Result result) { result.indices; }) {
    return 2;
  } else {
    return requires(Result result) { result.begin(); } ? SIZE_MAX : 1;
  }
}

template <auto Method>
struct Adapter;

/// `Method` is the call operator of a lambda with no captures.
template <class Lambda, class Result, class... Parameters,
          Result (Lambda::*Method)(Parameters...) const>
struct Adapter<Method> {
  static constexpr std::size_t parameter_count =
      (std::size_t{!is_context<std::remove_cvref_t<Parameters>>} + ... + 0);
  static constexpr std::size_t result_count = count_of_results<Result>();

  static void run(OpCall& call) { run_with(call, std::index_sequence_for<Parameters...>{}); }

  template <std::size_t... Positions>
  static void run_with(OpCall& call, std::index_sequence<Positions...> /*positions*/) {
    if constexpr (std::is_void_v<Result>) {
      (Lambda{}.*Method)(argument_for<std::remove_cvref_t<Parameters>>(call, Positions)...);
    } else {
      give(call,
           (Lambda{}.*Method)(argument_for<std::remove_cvref_t<Parameters>>(call, Positions)...));
    }
  }
};

/// Whether the graph uses a result of the op after the first.
inline bool wants_other_results(const OpCall& call, std::size_t count) {
  const auto& results = call.node.results;
  for (std::size_t i = 1; i <= count && i < results.size(); ++i) {
    if (results[i]) return true;
  }
  return false;
}

inline DType result_dtype(const OpCall& call) {
  return call.frame.graph.slots.at(call.node.results.at(0).value_or(0)).dtype;
}

class Table {
 public:
  /// These take a lambda that is a template of the element type. A narrow type that is not listed
  /// is widened, unless the op works in place or gives views.
  template <class Types = ComputeFloats, class Lambda>
  Operator& add(std::string_view signature, Lambda lambda) {
    return add<Types>(Dispatch::by_result, signature, lambda);
  }

  template <class Types = ComputeFloats, class Lambda>
  Operator& add(Dispatch dispatch, std::string_view signature, Lambda /*lambda*/) {
    Operator& op = start(signature, dispatch, Effect::pure);
    [&]<class... Ts>(TypeList<Ts...>) {
      (set<Adapter<&Lambda::template operator()<Ts>>>(op, ElementTypes::index_of<Ts>()), ...);
    }(Types{});
    return op;
  }

  /// These take an ordinary lambda.
  template <class Lambda>
  Operator& untyped(std::string_view signature, Lambda /*lambda*/, Effect effect = Effect::pure) {
    Operator& op = start(signature, Dispatch::untyped, effect);
    set<Adapter<&Lambda::operator()>>(op, 0);
    return op;
  }

  template <class Lambda>
  Operator& view(std::string_view signature, Lambda lambda) {
    return untyped(signature, lambda, Effect::view);
  }

  /// For a kernel that reads its own arguments.
  Operator& add_kernel(std::string_view signature, Kernel kernel) {
    Operator& op = start(signature, Dispatch::untyped, Effect::pure);
    op.kernels.front() = std::move(kernel);
    return op;
  }

  const std::vector<std::shared_ptr<Operator>>& operators() const { return operators_; }

 private:
  DEVSEL_NOINLINE Operator& start(std::string_view signature, Dispatch dispatch, Effect effect) {
    Operator& op = *operators_.emplace_back(std::make_shared<Operator>(signature));
    op.dispatch = dispatch;
    op.effect = effect;
    return op;
  }

  template <class Adapted>
  static void set(Operator& op, std::size_t index) {
    set(op, index, &Adapted::run, Adapted::parameter_count, Adapted::result_count);
  }

  DEVSEL_NOINLINE static void set(Operator& op, std::size_t index, void (*kernel)(OpCall&),
                                  std::size_t parameter_count, std::size_t result_count) {
    if (parameter_count != op.parameters.size()) {
      fail<Error>("{}: its function and its signature differ in length", op.names.front());
    }
    op.kernels.at(index) = kernel;
    op.result_count = result_count;
  }

  std::vector<std::shared_ptr<Operator>> operators_;
};

/// The enumerator at the position that `choice`, a name or a number, has among `names`.
template <class Enum>
Enum enumerator(const Value& choice, std::initializer_list<std::string_view> names) {
  const auto* text = choice.get_if<std::string>();
  const Int position = text != nullptr
                           ? std::find(names.begin(), names.end(), *text) - names.begin()
                           : read<Int>(choice);
  if (position < 0 || std::cmp_greater_equal(position, names.size())) {
    fail<Error>("the option {} is not supported",
                text != nullptr ? *text : std::to_string(position));
  }
  return static_cast<Enum>(position);
}

}  // namespace devsel::detail::graph
