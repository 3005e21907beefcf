#pragma once

// Some blocks own a tile of the queries' gradient, and the others one of the keys' and the values'.
// Both kinds compute the weights again, so that no two add to one place, and the result is the same
// in every run. Only a bias that the queries or the keys share is summed in no fixed order.

#include <cstdint>

#include <devsel/backend/common/total.hpp>
#include <devsel/backend/cuda/launch/atomic.cuh>
#include <devsel/ops/attention/cuda/tiles.cuh>

namespace devsel::detail::gpu {

/// The blocks for each head.
struct GradientJobs {
  std::int64_t query_tiles;
  std::int64_t key_tiles;
  std::int64_t column_tiles;

  template <class T>
  static GradientJobs of(const AttendGradient<T>& all) {
    constexpr int side = TilePart<T>::side;
    const AttentionHead<T>& head = all.first;
    return {
        all.query_grad != nullptr || all.bias_grad != nullptr ? divide_up(head.query.rows, side)
                                                              : 0,
        all.key_grad != nullptr || all.value_grad != nullptr ? divide_up(head.key.rows, side) : 0,
        divide_up(larger(head.query.columns, head.value.columns), side)};
  }

  __host__ __device__ std::int64_t count() const {
    return (query_tiles + key_tiles) * column_tiles;
  }
};

/// What a tile's queries need to turn scores into weights, and into their gradients.
template <class T>
struct QueryScales {
  static constexpr int side = TilePart<T>::side;

  T peaks[side];
  T shares[side];
  T means[side];  ///< Of the gradients of a query's weights, under those weights.

  /// `grad` holds the queries from `row` among all the heads'. All the block's threads must call
  /// it.
  __device__ __forceinline__ void load(const AttendGradient<T>& all, const MatrixView<T>& grad,
                                       std::int64_t row) {
    const Teams teams{block_size / side};
    const auto own = static_cast<int>(teams.result(0));
    Total<T> mean;
    for (const std::int64_t i : teams.share(own < grad.rows ? grad.columns : 0))
      mean.add(*grad.at(own, i) * all.out[((row + own) * grad.columns) + i]);
    const T whole = teams.sum(static_cast<T>(mean.value()));

    __syncthreads();  // The last tile's are no longer needed.
    if (teams.member() > 0) return;
    means[own] = whole;
    peaks[own] = own < grad.rows ? all.scales[2 * (row + own)] : 0;
    shares[own] = own < grad.rows ? all.scales[(2 * (row + own)) + 1] : 0;
  }
};

/// Chooses field by field, since `?:` on whole views would keep them in local memory.
template <class T>
__device__ __forceinline__ MatrixView<T> either(bool first, MatrixView<T> a, MatrixView<T> b) {
  return {first ? a.data : b.data, first ? a.rows : b.rows, first ? a.columns : b.columns,
          first ? a.row_stride : b.row_stride, first ? a.column_stride : b.column_stride};
}

/// A block that owns keys works on transposed tiles, so that both kinds sum along a tile's rows.
template <class T>
__global__ void __launch_bounds__(block_size, 1)
    attend_gradient_kernel(const AttendGradient<T> all, const GradientJobs jobs) {
  using Part = TilePart<T>;
  constexpr int side = Part::side;
  __shared__ TileProducts<T> products;
  __shared__ QueryScales<T> scales;

  for (const std::int64_t job : block_stride(all.apart.count * jobs.count())) {
    const std::int64_t tile = job % jobs.count() / jobs.column_tiles;
    const std::int64_t column = job % jobs.column_tiles * side;
    const bool owns_keys = tile < jobs.key_tiles;
    const std::int64_t own = (owns_keys ? tile : tile - jobs.key_tiles) * side;

    DEVSEL_KEEP_ROLLED
    for (std::int64_t shared = 0; shared < all.together.count; ++shared) {
      const HeadPlace place = all.place_of(job / jobs.count(), shared);
      const AttentionHead<T> head = all.first.at(place);
      const std::int64_t first = place.offsets[HeadPlace::head] * head.query.rows;
      const std::int64_t width = head.value.columns;
      const MatrixView<T> grads{all.grad + (first * width), head.query.rows, width, width, 1};

      const auto in_head = [](T* total, std::int64_t offset) {
        return total != nullptr ? total + offset : nullptr;
      };
      T* const query_grad = in_head(all.query_grad, place.offsets[HeadPlace::query_grad]);
      T* const key_grad = in_head(all.key_grad, place.offsets[HeadPlace::key_grad]);
      T* const value_grad = in_head(all.value_grad, place.offsets[HeadPlace::value_grad]);
      T* const bias_grad = in_head(all.bias_grad, place.offsets[HeadPlace::mask_grad]);

      Part of_inputs;  // Of its queries or its keys.
      Part of_values;
      const std::int64_t begin = owns_keys && head.is_causal ? own : 0;
      const std::int64_t end = owns_keys ? head.query.rows : head.keys_before(own + side);
      DEVSEL_KEEP_ROLLED
      for (std::int64_t other = begin; other < end; other += side) {
        const std::int64_t top = owns_keys ? other : own;
        const std::int64_t left = owns_keys ? own : other;
        const MatrixView<T> queries = head.query.part(top, 0, side, head.query.columns);
        const MatrixView<T> keys = head.key.part(left, 0, side, head.key.columns);
        const MatrixView<T> values = head.value.part(left, 0, side, width);
        const MatrixView<T> grad = grads.part(top, 0, side, width);
        if (owns_keys || other == 0) scales.load(all, grad, first + top);

        Part weights = products.dots(either(owns_keys, keys, queries), owns_keys ? 1 : head.scale,
                                     either(owns_keys, queries, keys), owns_keys ? head.scale : 1);
        Part slopes =
            products.dots(either(owns_keys, values, grad), 1, either(owns_keys, grad, values), 1);
        Part::for_each([&](int i, int j) {
          const int row = owns_keys ? Part::column(j) : Part::row(i);
          const std::int64_t query = top + row;
          const std::int64_t key = left + (owns_keys ? Part::row(i) : Part::column(j));

          const T power =
              math::exp(masked_score(head, weights.values[i][j], query, key) - scales.peaks[row]);
          const T weight = power == 0 ? 0 : power * scales.shares[row];
          const T kept = dropout_factor(head, weight, query, key);
          const T slope =
              power == 0 ? 0 : weight * ((slopes.values[i][j] * kept) - scales.means[row]);
          weights.values[i][j] = weight * kept;
          slopes.values[i][j] = slope;

          if (bias_grad == nullptr || owns_keys || column > 0 || power == 0) return;
          atomic_add(
              bias_grad + (query * all.bias_grad_strides[0]) + (key * all.bias_grad_strides[1]),
              slope);
        });

        products.add_weighted(of_inputs, slopes,
                              either(owns_keys, queries, keys).part(0, column, side, side),
                              head.scale, head.hides_keys());
        if (owns_keys)
          products.add_weighted(of_values, weights, grad.part(0, column, side, side), 1,
                                head.hides_keys());
      }

      const auto add = [&](const Part& part, T* total, const MatrixView<T>& like) {
        if (total != nullptr)
          part.write_to(total, like, own, column, [](T& out, T term) { out += term; });
      };
      add(of_inputs, owns_keys ? key_grad : query_grad, either(owns_keys, head.key, head.query));
      add(of_values, owns_keys ? value_grad : nullptr, head.value);
    }
  }
}

}  // namespace devsel::detail::gpu
