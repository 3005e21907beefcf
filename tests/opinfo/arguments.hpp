#pragma once

// A sample's arguments, as the table's rows read them.

#include <devsel/device.hpp>

#include <cstdint>
#include <initializer_list>
#include <list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace opinfo {

namespace ds = devsel;

/// Thrown for a sample that devsel's API cannot express. The message is the reason for skipping it.
struct Inexpressible : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A Python value. Reading it as another type than it has skips the sample.
struct Value {
  std::string name;
  std::string type;  ///< Such as "int", "None", "tuple" or "float32 tensor".
  std::string text;
  std::int64_t whole = 0;
  double number = 0;
  ds::AnyTensor tensor;
  std::list<Value> items;
  mutable bool was_read = false;

  bool is_none() const { return type == "None"; }
  bool is_sequence() const { return type == "list" || type == "tuple"; }

  std::int64_t integer() const;
  double real() const;

  /// A sequence of integers, or one alone. None gives no integers.
  std::vector<std::int64_t> integers() const;

  /// None gives an undefined tensor.
  template <class T>
  ds::Tensor<T> as() const {
    if (is_none()) return {};
    if (!tensor.defined() || tensor.dtype() != ds::dtype_of<T>) refuse();
    return tensor.as<T>();
  }

  /// The number as a C++ program would write it beside a Tensor<T>.
  template <class T>
  auto scalar() const {
    if constexpr (std::is_floating_point_v<T>) {
      return real();
    } else {
      if (type != "bool" && (type != "int" || std::is_same_v<T, bool>)) refuse();
      return static_cast<T>(whole);
    }
  }

  [[noreturn]] void refuse() const;
};

/// Arguments by name. It notes which were read, so that none can be ignored.
class Arguments {
 public:
  explicit Arguments(const Value& all) : all_{&all} {}

  const Value& operator[](const char* name) const;

  bool has(const char* name) const { return !(*this)[name].is_none(); }
  bool flag(const char* name) const { return integer(name) != 0; }
  std::int64_t integer(const char* name) const { return (*this)[name].integer(); }
  double real(const char* name) const { return (*this)[name].real(); }
  std::vector<std::int64_t> integers(const char* name) const { return (*this)[name].integers(); }
  ds::Shape shape(const char* name) const { return integers(name); }
  ds::Dims dims(const char* name) const { return integers(name); }
  ds::Tensor<std::int64_t> indices(const char* name) const;
  ds::Tensor<bool> mask(const char* name) const;
  std::optional<std::int64_t> optional_integer(const char* name) const;
  std::optional<double> optional_real(const char* name) const;

  /// The enumerator whose position in `names` the argument has.
  template <class Enum>
  Enum choice(const char* name, std::initializer_list<std::string_view> names) const {
    return static_cast<Enum>(position_of(name, names));
  }

  /// For an option that only permits a shortcut, as `stable=False` does. devsel meets every value.
  void needs_no_option(const char* name) const { (*this)[name]; }

 private:
  int position_of(const char* name, std::initializer_list<std::string_view> names) const;

  const Value* all_;
};

/// The arguments of a sample whose element type is T.
template <class T>
struct ArgumentsOf : Arguments {
  using Arguments::Arguments;

  ds::Tensor<T> x() const { return tensor("input"); }
  ds::Tensor<T> tensor(const char* name) const { return (*this)[name].template as<T>(); }
  auto scalar(const char* name) const { return (*this)[name].template scalar<T>(); }

  /// The input of an in-place op, which may not be a leaf that requires grad.
  ds::Tensor<T> target() const { return x().requires_grad() ? x().clone() : x(); }

  std::vector<ds::Tensor<T>> tensors(const char* name) const {
    std::vector<ds::Tensor<T>> all;
    for (const Value& item : (*this)[name].items) all.push_back(item.as<T>());
    return all;
  }

  /// Calls `use` with the argument, which is a tensor or a number.
  auto with(const char* name, auto use) const {
    return (*this)[name].tensor.defined() ? use(tensor(name)) : use(scalar(name));
  }
};

}  // namespace opinfo
