#pragma once

#include <concepts>
#include <cstdint>

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/backend/cpu/narrow/product.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/indexing.hpp>
#include <devsel/ops/matmul/matmul.hpp>
#include <devsel/ops/narrow/kernel.hpp>
#include <devsel/ops/narrow/narrow.hpp>
#include <devsel/ops/reduction/reduction.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class Stored>
Shape stored_shape(const Shape& shape) {
  if constexpr (HalfPrecision<Stored>) return shape;
  return {shape[0], divide_up(shape[1], quantized_block) * quantized_block_bytes};
}

/// Calls `visit(first, count)` on runs of rows that are small enough to hold as floats.
template <class Visit>
void for_each_run_of_rows(const Shape& shape, std::int64_t elements, Visit visit) {
  const std::int64_t step = larger(elements / larger(shape[1], 1), 1);
  for (std::int64_t first = 0; first < shape[0]; first += step)
    visit(first, smaller(step, shape[0] - first));
}

template <class Stored>
Grid block_grid(const Tensor<Stored>& bytes) {
  return {bytes.size(0), bytes.size(1) / quantized_block_bytes, quantized_block};
}

template <class Stored>
Tensor<float> widened_weights(const Tensor<Stored>& stored, [[maybe_unused]] std::int64_t columns) {
  if constexpr (HalfPrecision<Stored>) {
    return stored.template to<float>();
  } else {
    const Tensor<Stored> bytes = stored.contiguous();
    Tensor<float> out = allocate<float>("dequantize", {bytes.size(0), columns}, bytes.device());
    Launch launch{"dequantize", bytes.device()};
    launch.run(Dequantize<float>{
        {}, block_grid(bytes), launch.write(out), {launch.read(bytes), bytes.size(0), columns}});
    return out;
  }
}

template <class Stored>
void narrow_into(const Tensor<Stored>& out, const Tensor<float>& floats) {
  if constexpr (HalfPrecision<Stored>) {
    out.copy_(floats.to<Stored>());
  } else {
    Launch launch{"quantize", out.device()};
    launch.run(Quantize<float>{
        {}, block_grid(out), launch.write(out), launch.read(floats), floats.size(1)});
  }
}

template <class Stored>
Tensor<Stored> narrowed_weights(const char* op, const AnyTensor& given, const Shape& shape) {
  const bool is_stored = given.dtype() == dtype_of<Stored>;
  if (shape.dim() != 2)
    fail<ShapeError>("{}: the weights must be a matrix, but have shape {}", op, shape);
  if (is_stored ? given.shape() != stored_shape<Stored>(shape)
                : given.shape() != shape || !is_floating_point(given.dtype())) {
    fail<ShapeError>("{}: expected weights of shape {}, but got {} of shape {}", op, shape,
                     given.dtype(), given.shape());
  }

  const NoGrad no_grad;
  Tensor<Stored> out = is_stored
                           ? given.as<Stored>().contiguous()
                           : allocate<Stored>(op, stored_shape<Stored>(shape), given.device());
  if (out.device().is_meta()) return out;

  for_each_run_of_rows(shape, 1 << 16, [&](std::int64_t first, std::int64_t count) {
    const Tensor<Stored> part = out.narrow(0, first, count);
    if (!is_stored) narrow_into(part, given.narrow(0, first, count).to<float>().contiguous());
    // A sum of zeros is quicker than a test of each.
    if (sum(widened_weights(part, shape[1]) * 0).item() == 0) return;
    fail<Error>("{}: a weight is not finite{}", op,
                std::same_as<Stored, Half> ? ", or is beyond float16's 65504" : "");
  });
  return out;
}

/// On a GPU, and for gradients, the ordinary product takes this many weights at a time.
inline constexpr std::int64_t widened_at_once = 1 << 22;

template <class Stored>
Tensor<float> narrow_product(const Tensor<float>& x, const Tensor<Stored>& weights,
                             const Tensor<float>& bias, bool x_is_bfloat16) {
  const NoGrad no_grad;
  const Shape shape{weights.size(0), x.size(1)};
  Tensor<float> out = allocate<float>("linear", {x.size(0), shape[0]}, x.device());

  if (x.is_cuda() && x.size(0) >= many_rows) {
    for_each_run_of_rows(shape, widened_at_once, [&](std::int64_t first, std::int64_t count) {
      const Tensor<float> wide = widened_weights(weights.narrow(0, first, count), shape[1]);
      out.narrow(1, first, count)
          .copy_(linear(x, wide, bias.defined() ? bias.narrow(0, first, count) : bias));
    });
    return out;
  }

  const Tensor<float> offsets = as_contiguous("linear", bias);
  Launch launch{"linear", x.device()};
  launch.run(NarrowProduct<Stored, float>{launch.write(out),
                                          launch.read(x),
                                          x.size(0),
                                          {launch.read(weights), shape[0], shape[1]},
                                          launch.read(offsets),
                                          x_is_bfloat16});
  return out;
}

template <class Stored>
Tensor<float> narrow_linear(const Tensor<float>& x, const Tensor<Stored>& stored,
                            std::int64_t columns, const Tensor<float>& bias) {
  if (stored.dim() != 2 || x.dim() == 0 || x.size(-1) != columns) {
    fail<ShapeError>(
        "linear: an input of shape {} does not fit a weight of {} columns in {} dimensions; "
        "expected [..., in] and [out, in]",
        x.shape(), columns, stored.dim());
  }
  const Shape shape{stored.size(0), columns};
  if (bias.defined() && bias.shape() != Shape{shape[0]}) {
    fail<ShapeError>("linear: a bias of shape {} does not fit a weight of shape {}", bias.shape(),
                     shape);
  }

  // Autocast applies only where it would leave the weights as they are.
  const AutocastMode* const mode =
      autocast_mode != nullptr && autocast_mode->dtype == dtype_of<Stored> ? autocast_mode
                                                                           : nullptr;
  const AutocastScope exempt{nullptr};
  Shape result_shape = x.shape();
  result_shape[-1] = shape[0];
  const Tensor<float> rows =
      (x.dim() == 2 ? x : x.reshape({x.shape().product(0, x.dim() - 1), columns})).contiguous();
  const Tensor<float> out = narrow_product(
      mode != nullptr ? Tensor<float>{mode->round("linear", *handle_of(rows))} : rows,
      stored.contiguous(), bias, mode != nullptr && mode->dtype == DType::bfloat16);

  if (needs_gradient(rows, bias)) {
    const auto through_weights = [weights = Saved{stored}, shape](const Tensor<float>& grad) {
      Tensor<float> total = zeros({grad.size(0), shape[1]}, grad.device());
      for_each_run_of_rows(shape, widened_at_once, [&](std::int64_t first, std::int64_t count) {
        total += matmul(grad.narrow(1, first, count),
                        widened_weights(weights->narrow(0, first, count), shape[1]));
      });
      return total;
    };
    record("linear", out, wrt(rows, through_weights),
           wrt(bias, [](const Tensor<float>& grad) { return grad; }));
  }
  return x.dim() == 2 ? out : out.view(result_shape);
}

template <class Stored>
Tensor<float> narrow_embedding(const Tensor<std::int64_t>& index, const Tensor<Stored>& stored,
                               std::int64_t columns) {
  if (stored.dim() != 2)
    fail<ShapeError>("embedding: the weight must be a matrix, but has shape {}", stored.shape());
  return widened_weights(index_select(stored, 0, index.flatten()), columns)
      .view(index.shape().with(index.dim(), columns));
}

#define DEVSEL_INSTANTIATE_FOR_NARROW(name) \
  DEVSEL_INSTANTIATE_FOR(Half, name);       \
  DEVSEL_INSTANTIATE_FOR(BFloat16, name);   \
  DEVSEL_INSTANTIATE_FOR(std::uint8_t, name)

DEVSEL_INSTANTIATE_FOR_NARROW(narrowed_weights);
DEVSEL_INSTANTIATE_FOR_NARROW(widened_weights);
DEVSEL_INSTANTIATE_FOR_NARROW(narrow_linear);
DEVSEL_INSTANTIATE_FOR_NARROW(narrow_embedding);

#undef DEVSEL_INSTANTIATE_FOR_NARROW

}  // namespace devsel::detail

#if DEVSEL_COMPILES_KERNELS_HERE
#include <devsel/ops/narrow/cuda.cuh>
#endif
