// The table as a C library, for bridge.py. It holds one call at a time: the arguments are added one
// by one, then the op is run, and then perhaps its backward pass.

#include <cstddef>
#include <exception>
#include <string>
#include <vector>

#include "table.hpp"

namespace opinfo {
namespace {

enum class Outcome { done, skipped, failed };

/// Is given each tensor in turn, contiguous. The dtype is null for an undefined one.
using Receiver = void (*)(const char* dtype, int dim, const std::int64_t* sizes, const void* data);

struct Call {
  Value arguments;
  std::vector<ds::AnyTensor> leaves;
  Results results;
  std::string message;
};

Call current;

const std::vector<Row>& all_rows() {
  static const Table table = [] {
    Table all;
    for (const auto add : {add_arithmetic, add_factories, add_functions, add_indexing, add_layers,
                           add_losses, add_reductions, add_shapes, add_windows}) {
      add(all);
    }
    return all;
  }();
  return table.rows();
}

Outcome outcome_of(const auto& step) {
  try {
    step();
    return Outcome::done;
  } catch (const Inexpressible& reason) {
    current.message = reason.what();
    return Outcome::skipped;
  } catch (const std::exception& error) {
    current.message = error.what();
    return Outcome::failed;
  }
}

void send(const ds::AnyTensor& tensor, Receiver receive) {
  if (!tensor.defined()) return receive(nullptr, 0, nullptr, nullptr);

  const ds::AnyTensor values = tensor.detach().contiguous();
  const ds::Shape shape = values.shape();
  const std::string dtype{to_string(values.dtype())};
  ds::detail::visit_dtype(values.dtype(), [&]<class T>() {
    receive(dtype.c_str(), shape.dim(), shape.begin(), values.as<T>().data_ptr());
  });
}

}  // namespace

extern "C" {

void list_rows(void (*receive)(const char* name, const char* signature, const char* dtype)) {
  for (const Row& row : all_rows()) {
    receive(row.name, row.signature, std::string{to_string(row.dtype)}.c_str());
  }
}

/// Forgets the last call, and returns the list to which the next one's arguments are added.
Value* start_call() {
  current = {};
  return &current.arguments;
}

Value* add_value(Value* list, const char* name, const char* type, const char* text,
                 std::int64_t whole, double number) {
  return &list->items.emplace_back(Value{name, type, text, whole, number, {}, {}, false});
}

/// Makes `value` a view of `count` elements of the caller's, whose dtype is the value's text. The
/// layout is the offset, then the sizes, then the strides.
Outcome set_tensor(Value* value, void* memory, std::int64_t count, const std::int64_t* layout,
                   int dim, bool requires_grad) {
  return outcome_of([&] {
    const ds::Shape sizes = std::vector(layout + 1, layout + 1 + dim);
    const ds::Shape strides = std::vector(layout + 1 + dim, layout + 1 + dim + dim);
    ds::detail::ElementTypes::for_each([&]<class T>() {
      if (to_string(ds::dtype_of<T>) != value->text) return;
      const auto whole = ds::borrow(static_cast<T*>(memory), {count});
      value->tensor = whole.as_strided(sizes, strides, layout[0]).detach();
    });
    if (!value->tensor.defined()) value->refuse();
    if (requires_grad) current.leaves.push_back(value->tensor.requires_grad_());
  });
}

Outcome run_row(std::size_t row, Receiver receive) {
  return outcome_of([&] {
    current.results = all_rows().at(row).run(current.arguments);
    for (const ds::AnyTensor& result : current.results.tensors) send(result, receive);
  });
}

/// Sends each leaf's gradient. `seeds` has a tensor or None for each result.
Outcome run_backward(const Value* seeds, Receiver receive) {
  return outcome_of([&] {
    std::size_t position = 0;
    for (const Value& seed : seeds->items) {
      const ds::AnyTensor& result = current.results.tensors.at(position++);
      if (!seed.is_none()) result.backward(seed.tensor, /*retain_graph=*/true);
    }
    for (const ds::AnyTensor& leaf : current.leaves) send(leaf.grad(), receive);
  });
}

bool was_read(const Value* value) { return value->was_read; }

const char* last_message() { return current.message.c_str(); }
}

}  // namespace opinfo
