#pragma once

#include <devsel/ops/loss/options.hpp>
#include <devsel/ops/reduction/reduction.hpp>

namespace devsel::detail {

template <class T>
Tensor<T> reduce_losses(const char* op, const Tensor<T>& losses, Reduction reduction) {
  if (reduction == Reduction::batchmean) {
    fail<Error>("{}: the reduction must be none, mean or sum; batchmean is only for kl_div", op);
  }
  if (reduction == Reduction::none) return losses;
  return reduction == Reduction::sum ? sum(losses) : mean(losses);
}

}  // namespace devsel::detail
