#pragma once

// How each of PyTorch's ops is spelt in devsel. The rows are in table/, a file for each family.
//
// A row has the name of an OpInfo, less "nn.functional.", and its signature in Python, where T is
// the sample's dtype. An argument that the row does not read is an option that devsel lacks: a
// sample is skipped unless it leaves that at its default.

#include <vector>

#include "arguments.hpp"

namespace opinfo {

using Floats = ds::detail::TypeList<double, float>;
using Numbers = ds::detail::TypeList<double, float, std::int64_t>;
using Elements = ds::detail::TypeList<double, float, std::int64_t, bool>;
using Integers = ds::detail::TypeList<std::int64_t>;
using Bits = ds::detail::TypeList<std::int64_t, bool>;

struct Results {
  Results() = default;

  template <class T>
  Results(const ds::Tensor<T>& one) : tensors{one} {}

  template <class T>
  Results(const std::vector<ds::Tensor<T>>& several) : tensors(several.begin(), several.end()) {}

  template <class T>
  Results(const ds::ValuesAndIndices<T>& pair) : tensors{pair.values, pair.indices} {}

  std::vector<ds::AnyTensor> tensors;
};

struct Row {
  const char* name;
  const char* signature;
  ds::DType dtype;
  Results (*run)(const Value& arguments);
};

class Table {
 public:
  /// `call` takes an ArgumentsOf<T>, for each T in Types.
  template <class Types, class Call>
  void add(const char* name, const char* signature, Call /*call*/) {
    add_each<Call>(name, signature, Types{});
  }

  template <class Types, class Op>
  void unary(const char* name, Op /*op*/) {
    add<Types>(name, "input", [](auto& in) { return Op{}(in.x()); });
  }

  /// Either operand may be a number.
  template <class Types, class Op>
  void binary(const char* name, Op /*op*/, const char* signature = "input, other") {
    add<Types>(name, signature, [](auto& in) {
      if (!in["input"].tensor.defined()) return Op{}(in.scalar("input"), in.tensor("other"));
      if (!in["other"].tensor.defined()) return Op{}(in.x(), in.scalar("other"));
      return Op{}(in.x(), in.tensor("other"));
    });
  }

  const std::vector<Row>& rows() const { return rows_; }

 private:
  template <class Call, class T>
  static Results run(const Value& arguments) {
    const ArgumentsOf<T> in{arguments};
    return Call{}(in);
  }

  template <class Call, class... Ts>
  void add_each(const char* name, const char* signature, ds::detail::TypeList<Ts...> /*types*/) {
    (rows_.push_back({name, signature, ds::dtype_of<Ts>, &run<Call, Ts>}), ...);
  }

  std::vector<Row> rows_;
};

void add_arithmetic(Table& table);
void add_factories(Table& table);
void add_functions(Table& table);
void add_indexing(Table& table);
void add_layers(Table& table);
void add_losses(Table& table);
void add_reductions(Table& table);
void add_shapes(Table& table);
void add_windows(Table& table);

}  // namespace opinfo
