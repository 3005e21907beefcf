#pragma once

#include <cstdint>

#include <devsel/backend/cpu/gemm/packed.hpp>
#include <devsel/ops/matmul/product.hpp>

namespace devsel::detail {

/// Multiplies many matrices of a few rows by one matrix, as the steps of a recurrent layer do. On
/// the CPU that matrix is packed only once. Records no gradient.
template <FloatingPoint T>
class RepeatedProduct {
 public:
  RepeatedProduct(const char* op, const Tensor<T>& b, std::int64_t repeats) : op_{op}, b_{b} {
    if (autocast_mode != nullptr) return;
    if (!b.device().is_cpu() || repeats < 4 || b.size(1) % packed_column_unit<T> != 0) return;

    panels_ =
        allocate<T>(op, {b.size(0), cpu::round_up(b.size(1), cpu::max_tile_width<T>)}, b.device());
    Launch launch{op, b.device()};
    launch.run(PackMatrix<T>{launch.write(panels_), block_of(launch, b_)}, /*on_cuda=*/nullptr);
  }

  /// a x b + bias.
  Tensor<T> operator()(const Tensor<T>& a, const Tensor<T>& bias = {}) const {
    if (!panels_.defined() || a.size(0) == 1) return product(op_, a, b_, bias);

    Tensor<T> out = allocate<T>(op_, {a.size(0), b_.size(1)}, a.device());
    const Tensor<T> offsets = as_contiguous(op_, bias);
    Launch launch{op_, a.device()};
    const cpu::Product<T> all{block_of(launch, a), block_of(launch, b_), launch.read(offsets),
                              launch.write(out), b_.size(1)};
    launch.run(PackedProduct<T>{all, launch.read(panels_)}, /*on_cuda=*/nullptr);
    return out;
  }

 private:
  static cpu::Block<T> block_of(Launch& launch, const Tensor<T>& x) {
    return {launch.read(x), x.size(0), x.size(1), x.stride(0), x.stride(1)};
  }

  const char* op_;
  Tensor<T> b_;
  Tensor<T> panels_;
};

}  // namespace devsel::detail
