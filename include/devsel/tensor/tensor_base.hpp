#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <devsel/autograd/backward.hpp>
#include <devsel/autograd/in_place.hpp>
#include <devsel/autograd/recording.hpp>
#include <devsel/autograd/request.hpp>
#include <devsel/core/format.hpp>
#include <devsel/runtime/selection/selection.hpp>
#include <devsel/tensor/printing.hpp>
#include <devsel/tensor/untyped/copy.hpp>
#include <devsel/tensor/untyped/dimensions.hpp>
#include <devsel/tensor/untyped/views.hpp>

namespace devsel::detail {

/// The part of a tensor's interface that does not depend on its element type. `Self` is Tensor<T>
/// or AnyTensor. Both are shared handles, so `const` protects the handle and not the values.
template <class Self>
class TensorBase : public Printable {
 public:
  /// False for a default-constructed tensor, which stands for PyTorch's None.
  bool defined() const { return handle_ != nullptr; }

  DType dtype() const { return state().dtype; }
  Device device() const { return state().device(); }
  bool is_cuda() const { return device().is_cuda(); }
  bool is_pinned() const { return state().storage->is_pinned(); }

  Shape shape() const { return layout().shape; }
  Shape strides() const { return layout().strides; }
  int dim() const { return layout().dim(); }
  std::int64_t numel() const { return layout().numel(); }
  std::size_t nbytes() const { return state().nbytes(); }
  bool is_contiguous() const { return layout().is_contiguous(); }

  std::int64_t size(std::int64_t dim) const {
    return layout().shape[existing_dim("size", dim, layout().shape)];
  }

  std::int64_t stride(std::int64_t dim) const {
    return layout().strides[existing_dim("stride", dim, layout().shape)];
  }

  /// How many elements of its memory come before the first of this tensor.
  std::int64_t storage_offset() const { return layout().offset; }

  /// The tensor as PyTorch prints it.
  std::string str() const { return printing::to_text(handle_); }

  // Views share memory with this tensor.

  [[nodiscard]] Self transpose(Integer a, Integer b) const {
    return viewed(transposed(layout(), a, b));
  }

  [[nodiscard]] Self t() const {
    if (dim() > 2) fail<ShapeError>("t: shape {} is not a matrix; use transpose(a, b)", shape());
    return transpose(0, -1);
  }

  [[nodiscard]] Self permute(const Shape& order) const { return viewed(permuted(layout(), order)); }

  [[nodiscard]] Self movedim(Integer source, Integer destination) const {
    return viewed(moved(layout(), source, destination));
  }

  [[nodiscard]] Self slice(Integer dim, Integer begin, std::optional<Integer> end = std::nullopt,
                           Integer step = 1) const {
    return viewed(sliced(layout(), dim, begin, end.value_or(INT64_MAX), step));
  }

  [[nodiscard]] Self narrow(Integer dim, Integer start, Integer length) const {
    return viewed(narrowed(layout(), dim, start, length));
  }

  [[nodiscard]] Self select(Integer dim, Integer index) const {
    return viewed(selected(layout(), dim, index));
  }

  [[nodiscard]] Self operator[](Integer index) const { return select(0, index); }

  [[nodiscard]] Self expand(const Shape& sizes) const {
    return viewed(expanded(layout(), sizes, dtype()));
  }

  [[nodiscard]] Self squeeze() const { return viewed(squeezed(layout())); }
  [[nodiscard]] Self squeeze(Integer dim) const { return viewed(squeezed(layout(), dim)); }
  [[nodiscard]] Self unsqueeze(Integer dim) const { return viewed(unsqueezed(layout(), dim)); }

  /// Without those of `dims` that have size 1.
  [[nodiscard]] Self squeeze(const Shape& dims) const { return viewed(squeezed(layout(), dims)); }

  /// Without this overload, braces around one dimension would be ambiguous.
  [[nodiscard]] Self squeeze(std::initializer_list<Integer> dims) const {
    return squeeze(Shape(dims));
  }

  [[nodiscard]] Self diagonal(Integer offset = 0, Integer dim1 = 0, Integer dim2 = 1) const {
    return viewed(diagonal_of(layout(), offset, dim1, dim2));
  }

  /// Windows of `size` along `dim`, `step` apart, with their elements in a new last dimension.
  [[nodiscard]] Self unfold(Integer dim, Integer size, Integer step) const {
    return viewed(unfolded(layout(), dim, size, step));
  }

  /// Any layout over this tensor's memory. The offset counts from the start of that memory.
  [[nodiscard]] Self as_strided(const Shape& sizes, const Shape& steps,
                                std::optional<Integer> offset = std::nullopt) const {
    const Layout places =
        strided("as_strided", sizes, steps, offset.value_or(layout().offset), dtype());
    return Self{restrided(handle_, places)};
  }

  /// Like reshape, but throws where that would copy.
  [[nodiscard]] Self view(const Shape& sizes) const {
    const auto places = layout().reshaped(inferred("view", layout().shape, sizes, dtype()));
    if (!places) {
      fail<ShapeError>("view: shape {} with strides {} cannot be viewed as {}; use reshape",
                       shape(), strides(), sizes);
    }
    return viewed(*places);
  }

  /// A view where strides allow one, and otherwise a copy. One size may be -1.
  [[nodiscard]] Self reshape(const Shape& sizes) const {
    const Shape target = inferred("reshape", layout().shape, sizes, dtype());
    const auto places = layout().reshaped(target);
    return places ? viewed(*places) : clone().view(target);
  }

  [[nodiscard]] Self flatten(Integer start_dim = 0, Integer end_dim = -1) const {
    return reshape(flattened(layout().shape, start_dim, end_dim));
  }

  /// Splits dimension `dim` into `sizes`, one of which may be -1.
  [[nodiscard]] Self unflatten(Integer dim, const Shape& sizes) const {
    return view(unflattened(layout().shape, dim, sizes, dtype()));
  }

  // Sizes may also be written without braces: `x.view(-1, 784)`.

  [[nodiscard]] Self view(std::integral auto... sizes) const { return view(Shape{sizes...}); }
  [[nodiscard]] Self reshape(std::integral auto... sizes) const { return reshape(Shape{sizes...}); }
  [[nodiscard]] Self expand(std::integral auto... sizes) const { return expand(Shape{sizes...}); }
  [[nodiscard]] Self permute(std::integral auto... order) const { return permute(Shape{order...}); }

  // Copies are contiguous. Except for clone, these return this tensor if nothing would change.

  [[nodiscard]] Self clone() const { return copied("clone", duplicate("clone", state())); }
  [[nodiscard]] Self contiguous() const { return is_contiguous() ? self() : clone(); }

  /// Always a copy: this tensor, `repeats[d]` times along each dimension.
  [[nodiscard]] Self repeat(const Shape& repeats) const {
    check_shape("repeat", repeats, dtype());
    if (repeats.dim() < dim())
      fail<ShapeError>("repeat: {} has fewer entries than shape {}", repeats, shape());

    Self result = self();
    while (result.dim() < repeats.dim()) result = result.unsqueeze(0);
    for (int d = repeats.dim() - 1; d >= 0; --d) {
      if (repeats[d] != 1)
        result = result.unsqueeze(d).expand(result.shape().with(d, repeats[d])).flatten(d, d + 1);
    }
    return handle_of(result)->storage == state().storage ? result.clone() : result;
  }

  [[nodiscard]] Self repeat(std::integral auto... repeats) const {
    return repeat(Shape{repeats...});
  }

  [[nodiscard]] Self to(Device device, CopyMode mode = CopyMode::blocking) const {
    const Device target = resolve(device);
    if (target == this->device()) return self();
    return copied("to_copy", copy_to_device("to", handle_, target, mode));
  }

  [[nodiscard]] Self cpu() const { return to(DeviceType::cpu); }
  [[nodiscard]] Self cuda() const { return to(DeviceType::cuda); }
  [[nodiscard]] Self cuda(int index) const { return to({DeviceType::cuda, index}); }

  /// A copy in page-locked memory, for fast and non-blocking copies to a GPU. Returns this tensor
  /// if there is no GPU.
  [[nodiscard]] Self pin_memory() const {
    if (!device().is_cpu())
      fail<DeviceError>("pin_memory: the tensor is on {}, not on the CPU", device());
    if (is_pinned() || !can_pin_memory()) return self();

    Handle pinned = allocate_pinned("pin_memory", shape(), dtype());
    copy_on_device("pin_memory", *pinned, state());
    return copied("pin_memory", std::move(pinned));
  }

  /// Copies in the values of `source`, which may be on any device and must broadcast to this shape.
  Self copy_(const Self& source, CopyMode mode = CopyMode::blocking) const {
    if (source.dtype() != dtype()) {
      fail<Error>("copy_: the source is {} and the target {}", source.dtype(), dtype());
    }
    overwrite("copy_", handle_, source.handle_, mode);
    return self();
  }

  // Gradients.

  bool requires_grad() const { return detail::requires_grad(handle_of(*this)); }
  bool is_leaf() const { return !requires_grad() || state().is_trainable_leaf; }

  Self requires_grad_(bool required = true) const {
    set_requires_grad(handle_of(*this), required);
    return self();
  }

  /// Has backward keep this tensor's gradient in grad(), although it is not a leaf.
  void retain_grad() const { detail::retain_grad(handle_of(*this)); }

  /// What backward has accumulated for this tensor; undefined if nothing.
  Self grad() const { return Self{state().grad}; }

  /// Computes the gradient of this tensor with respect to each leaf that it was computed from, and
  /// adds that to the leaf's grad().
  void backward(const Self& gradient = {}, bool retain_graph = false) const {
    detail::backward(handle_of(*this), gradient.handle_, retain_graph);
  }

  /// The same memory, outside the autograd graph.
  [[nodiscard]] Self detach() const { return Self{alias(state(), layout())}; }

  friend const Handle& handle_of(const TensorBase& tensor) {
    if (!tensor.defined()) fail<Error>("this tensor is undefined, as it was never given a value");
    return tensor.handle_;
  }

  /// Null for an undefined tensor.
  friend const Handle& handle_or_null(const TensorBase& tensor) { return tensor.handle_; }

 private:
  friend Self;

  TensorBase() = default;
  explicit TensorBase(Handle handle) : handle_{std::move(handle)} {}

  // Not inlined, to keep code small: every op destroys tensors in several places, both when it
  // returns and when it throws.
  DEVSEL_NOINLINE ~TensorBase() = default;
  DEVSEL_NOINLINE TensorBase(const TensorBase&) = default;
  TensorBase(TensorBase&&) noexcept = default;
  DEVSEL_NOINLINE TensorBase& operator=(const TensorBase&) = default;
  DEVSEL_NOINLINE TensorBase& operator=(TensorBase&&) noexcept = default;

  const TensorState& state() const { return *handle_of(*this); }
  const Self& self() const { return static_cast<const Self&>(*this); }
  const Layout& layout() const { return state().layout; }
  DEVSEL_NOINLINE Self viewed(const Layout& places) const { return Self{view_of(handle_, places)}; }

  Self copied(const char* op, Handle copy) const {
    record_one(op, *copy, handle_, [](const Handle& grad) { return grad; });
    return Self{std::move(copy)};
  }

  Handle handle_;
};

}  // namespace devsel::detail
