#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <devsel/core/error.hpp>
#include <devsel/tensor/untyped/state.hpp>

namespace devsel::detail {

/// Thrown when a saved tensor has been changed in place. The backward pass adds the name of the op
/// that saved it.
class DEVSEL_EXPORT ChangedInPlace : public Error {
 public:
  using Error::Error;
};

/// A backward function, which has one of two forms:
///
///   Handle(const Handle& grad)                     for one input of an op with one output
///   void(const Handle* grads, Handle* results)     from all the outputs to all the inputs
///
/// In the second, null stands for zeros. A result may have a shape that its input broadcasts to,
/// and may be on another device.
///
/// The type is erased by hand because std::function takes far longer to compile. So does a virtual
/// function: GCC optimises every override that it sees, whether or not the program uses that op.
class Rule {
 public:
  Rule() = default;

  template <class Function>
  explicit Rule(Function function)
      : function_{new Function{std::move(function)}, &destroy<Function>},
        apply_{&apply<Function>},
        holds_tensors_{!std::is_trivially_destructible_v<Function>} {}

  void operator()(const Handle* grads, Handle* results) const {
    apply_(function_.get(), grads, results);
  }

  /// Frees the tensors that the rule saved. A rule that saved none can still run again.
  void release() {
    if (holds_tensors_) function_.reset();
  }

  bool is_released() const { return function_ == nullptr; }
  bool holds_tensors() const { return holds_tensors_; }

 private:
  template <class Function>
  static void apply(const void* erased, const Handle* grads, Handle* results) {
    const Function& function = *static_cast<const Function*>(erased);
    if constexpr (requires { function(grads, results); }) {
      function(grads, results);
    } else {
      *results = function(*grads);
    }
  }

  template <class Function>
  static void destroy(void* function) {
    delete static_cast<Function*>(function);
  }

  std::unique_ptr<void, void (*)(void*)> function_{nullptr, nullptr};
  void (*apply_)(const void*, const Handle*, Handle*) = nullptr;
  bool holds_tensors_ = false;
};

}  // namespace devsel::detail
