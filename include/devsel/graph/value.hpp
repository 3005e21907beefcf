#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <variant>

#include <devsel/tensor/tensor.hpp>

namespace devsel::detail::graph {

struct Graph;

/// Whatever a node may take or give. The default is Python's None.
class Value {
 public:
  using List = std::vector<Value>;
  using Subgraph = std::shared_ptr<const Graph>;

  Value() = default;
  Value(std::same_as<bool> auto flag) : held_{flag} {}
  Value(std::int64_t number) : held_{number} {}
  Value(double number) : held_{number} {}
  Value(std::string text) : held_{std::move(text)} {}
  Value(List items) : held_{std::move(items)} {}
  Value(Subgraph graph) : held_{std::move(graph)} {}

  /// An undefined tensor becomes None.
  Value(AnyTensor tensor) {
    if (tensor.defined()) held_ = std::move(tensor);
  }

  template <Storable T>
  Value(const Tensor<T>& tensor) : Value{AnyTensor{tensor}} {}

  // Not inlined, since every op's wrapper would repeat the cases of the variant.
  DEVSEL_NOINLINE ~Value() = default;
  DEVSEL_NOINLINE Value(const Value&) = default;
  DEVSEL_NOINLINE Value(Value&&) noexcept = default;
  DEVSEL_NOINLINE Value& operator=(const Value&) = default;
  DEVSEL_NOINLINE Value& operator=(Value&&) noexcept = default;

  bool is_none() const { return held_.index() == 0; }

  /// Null if it holds something else.
  template <class T>
  const T* get_if() const {
    return std::get_if<T>(&held_);
  }

  /// What it holds, for messages.
  std::string_view kind() const {
    constexpr std::string_view kinds[] = {"None", "a bool",   "an integer", "a float",
                                          "text", "a tensor", "a list",     "a graph"};
    return kinds[held_.index()];
  }

 private:
  std::variant<std::monostate, bool, std::int64_t, double, std::string, AnyTensor, List, Subgraph>
      held_;
};

}  // namespace devsel::detail::graph
