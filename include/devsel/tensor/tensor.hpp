#pragma once

#include <concepts>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/tensor/element_types.hpp>
#include <devsel/tensor/scalar.hpp>
#include <devsel/tensor/tensor_base.hpp>
#include <devsel/tensor/untyped/tracer.hpp>

namespace devsel {

template <Storable T>
class Tensor;

namespace detail {

/// Defined with the other indexing ops.
template <class T, class Index>
Tensor<T> subscript(const Tensor<T>& x, const Tensor<Index>& index);

}  // namespace detail

/// An n-dimensional array of T on some device. Copying it shares the values, as in Python.
template <Storable T>
class Tensor : public detail::TensorBase<Tensor<T>> {
  using Base = detail::TensorBase<Tensor>;

 public:
  using value_type = T;

  /// An undefined tensor.
  Tensor() = default;
  explicit Tensor(detail::Handle handle) : Base{std::move(handle)} {}

  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) noexcept = default;

  /// Only an lvalue can be assigned to: `x[0] = y` would rebind a temporary and change nothing. Use
  /// copy_ for that.
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & noexcept = default;

  template <class Value>
  void operator=(const Value& /*value*/) const&& {  // NOLINT(misc-unconventional-assign-operator)
    static_assert(
        sizeof(Value) == 0,
        "devsel: = cannot write into a tensor; use x[i].copy_(y), x[i].fill_(value) or index_put_");
  }

  using Base::operator[];

  /// A copy of the rows that a tensor of integers names, or of the elements where a mask is true.
  template <std::integral Index>
  [[nodiscard]] Tensor operator[](const Tensor<Index>& index) const {
    return detail::subscript(*this, index);
  }

  using Base::to;

  /// The values as another type. Floats are truncated to integers; NaN gives 0.
  template <Storable U>
  [[nodiscard]] Tensor<U> to() const {
    if constexpr (std::same_as<U, T>) {
      return *this;
    } else {
      detail::Handle result = detail::converted<U, T>("to", this->state());
      if constexpr (FloatingPoint<U> && FloatingPoint<T>) {
        const auto back = [](const detail::Handle& grad) {
          return detail::converted<T, U>("to", *grad);
        };
        detail::record_one("to_copy", *result, handle_of(*this), back);
      }
      return Tensor<U>{std::move(result)};
    }
  }

  /// The value of a tensor with one element. It is an error if an integer U cannot hold it.
  template <class U>
  U item() const {
    return detail::item_as<U>(static_cast<compute_t<T>>(item()));
  }

  T item() const {
    if (this->numel() != 1) {
      detail::fail<ShapeError>("item: the tensor has {} elements (shape {}), not one",
                               this->numel(), this->shape());
    }
    return *reinterpret_cast<const T*>(
        detail::contiguous_on_host("item", handle_of(*this))->data());
  }

  /// The values in row-major order.
  std::vector<T> to_vector() const {
    const detail::Handle host = detail::contiguous_on_host("to_vector", handle_of(*this));
    const auto* first = reinterpret_cast<const T*>(host->data());
    return std::vector<T>(first, first + this->numel());
  }

  /// The address of the first element. CPU memory is ready to read and write at once; GPU memory is
  /// ready for work that you then queue on the current stream. Call it again before each use.
  template <class U = T>
    requires detail::SameType<T, std::remove_const_t<U>>
  T* data_ptr() const {
    this->state().storage->prepare_for_raw_access();
    if (detail::tracer != nullptr) detail::tracer->used_on_host(this->state().storage);
    return reinterpret_cast<T*>(this->state().data());
  }

  template <class U = T>
    requires detail::SameType<T, U>
  void backward(const Tensor<U>& gradient = {}, bool retain_graph = false) const {
    Base::backward(gradient, retain_graph);
  }

  // In-place updates return this tensor.

  template <class U = T>
    requires detail::SameType<T, U>
  Tensor copy_(const Tensor<U>& source, CopyMode mode = CopyMode::blocking) const {
    return Base::copy_(source, mode);
  }

  Tensor fill_(std::convertible_to<T> auto value) const {
    detail::check_writable("fill_", handle_of(*this));
    detail::fill("fill_", this->state(), detail::scalar_as<T>("fill_", value));
    detail::record_overwrite("fill_", handle_of(*this), nullptr);
    return *this;
  }

  /// Makes this handle, and no other, refer to a contiguous tensor that starts with these elements.
  /// Any further ones are uninitialised.
  Tensor& resize_(const Shape& sizes) & {
    if (this->requires_grad()) throw Error("resize_: the tensor requires grad; detach() it first");
    detail::check_shape("resize_", sizes, dtype_of<T>);

    const Tensor kept = this->flatten().slice(0, 0, sizes.numel());
    if (kept.numel() == sizes.numel()) return *this = kept.contiguous().view(sizes);
    *this = Tensor{detail::allocate("resize_", sizes, dtype_of<T>, kept.device())};
    this->flatten().slice(0, 0, kept.numel()).copy_(kept);
    return *this;
  }

  Tensor zero_() const { return fill_(T{}); }
  Tensor add_(const auto& other) const { return *this += other; }
  Tensor sub_(const auto& other) const { return *this -= other; }
  Tensor mul_(const auto& other) const { return *this *= other; }
  Tensor div_(const auto& other) const { return *this /= other; }
};

/// A tensor whose element type is known only at run time. Any Tensor<T> converts to it.
class AnyTensor : public detail::TensorBase<AnyTensor> {
 public:
  AnyTensor() = default;
  explicit AnyTensor(detail::Handle handle) : TensorBase{std::move(handle)} {}

  template <Storable T>
  AnyTensor(const Tensor<T>& tensor) : TensorBase{handle_or_null(tensor)} {}

  AnyTensor(const AnyTensor&) = default;
  AnyTensor(AnyTensor&&) noexcept = default;
  AnyTensor& operator=(const AnyTensor&) & = default;
  AnyTensor& operator=(AnyTensor&&) & noexcept = default;

  /// The same tensor as a Tensor<T>. Throws if it has another dtype.
  template <Storable T>
  Tensor<T> as() const {
    if (dtype() != dtype_of<T>) {
      detail::fail<Error>("as: the tensor holds {}, not {}", dtype(), dtype_of<T>);
    }
    return Tensor<T>{handle_of(*this)};
  }

  /// The value of a tensor with one element, of any dtype, as a U.
  template <class U>
  U item() const {
    U value{};
    detail::visit_dtype(dtype(), [&]<class T>() { value = as<T>().template item<U>(); });
    return value;
  }

  using TensorBase::to;

  /// The tensor as a Tensor<T>, converted if it has another dtype.
  template <Storable T>
  [[nodiscard]] Tensor<T> to() const {
    Tensor<T> result;
    detail::visit_dtype(dtype(), [&]<class From>() { result = as<From>().template to<T>(); });
    return result;
  }
};

namespace detail {

template <class X>
inline constexpr bool is_tensor = false;

template <class T>
inline constexpr bool is_tensor<Tensor<T>> = true;

/// An uninitialised result for `op`.
template <Storable T>
Tensor<T> allocate(const char* op, const Shape& shape, Device device) {
  return Tensor<T>{allocate(op, shape, dtype_of<T>, device)};
}

/// The tensor itself if it is contiguous or undefined, and otherwise a contiguous copy.
template <Storable T>
Tensor<T> as_contiguous(const char* op, const Tensor<T>& tensor) {
  return tensor.defined() ? Tensor<T>{as_contiguous(op, handle_of(tensor))} : tensor;
}

}  // namespace detail
}  // namespace devsel
