#pragma once

#include <cstdint>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/ops/pooling/cpu.hpp>
#include <devsel/ops/pooling/unpool.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class Size>
Shape unpooled_shape(const char* op, const Shape& input, Size kernel_size,
                     const MaxUnpoolOptionsFor<Size>& options) {
  const WindowSettings<Size> settings{kernel_size, options.stride.value_or(kernel_size),
                                      options.padding, 1};
  const Shape usual = windows_giving<Size>(op, input, settings, 0).with_inputs(input);
  if (options.output_size.empty()) return usual;

  // Pooling rounds its size down, or up with ceil_mode, so the input may have been either side.
  const Size wanted = requested_size<Size>(op, options.output_size);
  Shape shape = usual;
  for (int d = 0; d < Size::rank; ++d) {
    const std::int64_t excess = wanted[d] - usual[d - Size::rank];
    if (larger(excess, -excess) >= settings.stride[d]) {
      fail<ShapeError>("{}: output_size {} must differ from {} by less than the stride, {}", op,
                       wanted, trailing_size<Size>(usual), settings.stride);
    }
    shape[d - Size::rank] = wanted[d];
  }
  return shape;
}

template <FloatingPoint T, class Size>
Tensor<T> max_unpool(const Tensor<T>& x, const Tensor<std::int64_t>& indices, Size kernel_size,
                     const MaxUnpoolOptionsFor<Size>& options) {
  if constexpr (HalfPrecision<T>) {
    return computed_wide<T>(max_unpool<float, Size>, x, indices, kernel_size, options);
  } else {
    static constexpr const char* op =
        name_for<Size>("max_unpool1d", "max_unpool2d", "max_unpool3d");
    const Shape shape = unpooled_shape(op, x.shape(), kernel_size, options);
    if (indices.shape() != x.shape()) {
      fail<ShapeError>("{}: indices of shape {} do not fit an input of shape {}", op,
                       indices.shape(), x.shape());
    }

    const int first_axis = x.dim() - Size::rank;
    const Tensor<T> values = as_contiguous(op, x);
    const Tensor<std::int64_t> places = as_contiguous(op, indices);
    Tensor<T> out = filled<T>(op, shape, 0, x.device());
    const Grid grid{shape.product(0, first_axis), x.shape().product(first_axis, x.dim())};

    Launch launch{op, x.device()};
    launch.run(MaxUnpool<T>{launch.write(out), launch.read(values), launch.read(places),
                            shape.product(first_axis, x.dim()), grid, launch.faults()});
    if (!needs_gradient(x)) return out;

    const auto for_x = [first_axis, places = Saved{places}](const Tensor<T>& grad) {
      const Tensor<T> flat =
          gather_along(op, grad.flatten(first_axis), first_axis, places->flatten(first_axis));
      return flat.view(places->shape());
    };
    record(op, out, wrt(x, for_x));
    return out;
  }
}

DEVSEL_INSTANTIATE_FOR_FLOATS_AND_SIZES(max_unpool);

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/pooling/cuda.cuh>
#endif
