#pragma once

#include <Eigen/Core>
#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <devsel/ops/factories/borrow.hpp>
#include <devsel/views/lending.hpp>

namespace devsel {
namespace detail::eigen {

/// `To` if T is `From`, and otherwise T.
template <class T, class From, class To>
using Replaced = std::conditional_t<std::same_as<T, From>, To, T>;

/// Each library has 16-bit floats of its own, with the same bits.
template <class T>
using ScalarFor = Replaced<Replaced<T, Half, Eigen::half>, BFloat16, Eigen::bfloat16>;

template <class Scalar>
using ElementFor = Replaced<Replaced<Scalar, Eigen::half, Half>, Eigen::bfloat16, BFloat16>;

/// `Type`, const if `Like` is.
template <class Like, class Type>
using ConstAs = std::conditional_t<std::is_const_v<Like>, const Type, Type>;

template <class T>
using Matrix = Eigen::Matrix<ScalarFor<std::remove_const_t<T>>, Eigen::Dynamic, Eigen::Dynamic,
                             Eigen::RowMajor>;

template <class T>
using Map = Eigen::Map<ConstAs<T, Matrix<T>>, Eigen::Unaligned,
                       Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

template <class M>
concept Dense = requires(M& matrix) { matrix.derived().innerStride(); };

template <class M>
concept OwnsValues = std::derived_from<M, Eigen::PlainObjectBase<typename M::PlainObject>>;

template <class M>
using TensorFor = Tensor<ElementFor<typename std::remove_cvref_t<M>::Scalar>>;

template <class M>
inline constexpr bool is_reshaped = false;

template <class Source, int Rows, int Columns, int Order>
inline constexpr bool is_reshaped<Eigen::Reshaped<Source, Rows, Columns, Order>> = true;

template <Dense M>
TensorFor<M> borrowed(M& matrix, std::shared_ptr<const void> owner) {
  static_assert((M::Flags & Eigen::DirectAccessBit) != 0,
                "devsel: this Eigen expression has no memory to share; make a matrix of it first");
  using T = typename TensorFor<M>::value_type;
  auto& values = matrix.derived();
  // Eigen 3.4.0 gives the wrong outer stride for these.
  if (is_reshaped<std::remove_cvref_t<decltype(values)>> && values.innerStride() != 1)
    throw ShapeError("borrow: this reshaped vector has gaps; make a matrix of it first");

  constexpr bool is_vector = M::IsVectorAtCompileTime;
  const Shape shape = is_vector ? Shape{values.size()} : Shape{values.rows(), values.cols()};
  const Shape strides =
      is_vector ? Shape{values.innerStride()} : Shape{values.rowStride(), values.colStride()};

  using Pointer = ConstAs<std::remove_pointer_t<decltype(values.data())>, T>*;
  return borrow(reinterpret_cast<Pointer>(values.data()), shape, strides, DeviceType::cpu,
                [owner = std::move(owner)](Pointer /*data*/) {});
}

template <Storable T>
Tensor<T> as_matrix(const char* op, const Tensor<T>& tensor) {
  if (tensor.dim() != 1 && tensor.dim() != 2)
    fail<ShapeError>("{}: shape {} is neither a vector nor a matrix", op, tensor.shape());
  return tensor.dim() == 1 ? tensor.detach().unsqueeze(1) : tensor.detach();
}

}  // namespace detail::eigen

/// An Eigen::Map of a tensor's memory, which it keeps alive. A const T makes it read-only.
template <class T>
class EigenView : public detail::eigen::Map<T> {
  using Map = detail::eigen::Map<T>;
  using Owner = Tensor<std::remove_const_t<T>>;

 public:
  /// `to_eigen` and `to_const_eigen` check the tensor, and call this.
  explicit EigenView(Owner matrix)
      : Map{reinterpret_cast<typename Map::Scalar*>(matrix.data_ptr()),
            matrix.size(0),
            matrix.size(1),
            {matrix.stride(0), matrix.stride(1)}},
        owner_{std::move(matrix)} {}

  EigenView(const EigenView&) = default;
  EigenView(EigenView&&) noexcept = default;

  /// As with any Map, assignment copies values and does not change whose memory is viewed.
  EigenView& operator=(const EigenView& other) {
    Map::operator=(other);
    return *this;
  }

  using Map::operator=;

 private:
  Owner owner_;
};

/// A matrix over the memory of a CPU tensor with two dimensions. One dimension gives a column.
template <Storable T>
EigenView<T> to_eigen(const Tensor<T>& tensor) {
  detail::check_writable_by_others("to_eigen", tensor);
  return EigenView<T>{detail::eigen::as_matrix("to_eigen", tensor)};
}

/// The same for reading only, so the tensor may require grad or be read-only.
template <Storable T>
EigenView<const T> to_const_eigen(const Tensor<T>& tensor) {
  detail::check_readable_by_others("to_const_eigen", tensor);
  return EigenView<const T>{detail::eigen::as_matrix("to_const_eigen", tensor)};
}

/// A tensor over a matrix that it keeps alive. Eigen's vector types give one dimension.
template <detail::eigen::Dense M>
detail::eigen::TensorFor<M> from_eigen(const std::shared_ptr<M>& matrix) {
  if (matrix == nullptr) throw Error("from_eigen: the pointer is null");
  return detail::eigen::borrowed(*matrix, matrix);
}

/// A tensor that takes over a temporary or moved matrix or array.
template <detail::eigen::Dense M>
detail::eigen::TensorFor<M> from_eigen(M&& matrix) {
  using Plain = std::remove_cvref_t<M>;
  // An lvalue may be a temporary all the same, as from eval() or finished(), so none is borrowed.
  static_assert(!std::is_reference_v<M> && detail::eigen::OwnsValues<Plain>,
                "devsel: from_eigen must own its matrix; pass std::move(m) or a new matrix such as "
                "MatrixXf(expression), or use borrow(m) for memory that you keep alive");
  return from_eigen(std::make_shared<Plain>(std::forward<M>(matrix)));
}

/// The tensor shares the view's hold on its memory.
template <class T>
detail::eigen::TensorFor<EigenView<T>> from_eigen(EigenView<T> view) {
  return from_eigen(std::make_shared<EigenView<T>>(std::move(view)));
}

/// A tensor over a matrix, an array, a block or a map, which is read-only if that is const. The
/// memory must outlive the tensor, and must not be resized.
template <detail::eigen::Dense M>
detail::eigen::TensorFor<M> borrow(M&& matrix) {
  static_assert(std::is_reference_v<M> || !detail::eigen::OwnsValues<std::remove_cvref_t<M>>,
                "devsel: this matrix is about to be destroyed; pass it to from_eigen");
  return detail::eigen::borrowed<std::remove_reference_t<M>>(matrix, nullptr);
}

}  // namespace devsel
