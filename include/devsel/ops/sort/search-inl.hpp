#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/grid.hpp>
#include <devsel/core/instantiate.hpp>
#include <devsel/ops/sort/kernel.hpp>
#include <devsel/ops/sort/search.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {

template <class T, class U>
  requires detail::SameType<T, U> && Number<T>
Tensor<std::int64_t> searchsorted(const Tensor<T>& sorted, const Tensor<U>& values,
                                  SearchOptions options) {
  constexpr const char* op = "searchsorted";
  const bool is_shared = sorted.dim() == 1;
  if (!is_shared && (sorted.dim() == 0 || values.dim() == 0 ||
                     sorted.shape().without(-1) != values.shape().without(-1))) {
    detail::fail<ShapeError>(
        "{}: a sorted tensor of shape {} must be a vector, or match shape {} but for the last "
        "dimension",
        op, sorted.shape(), values.shape());
  }

  using Wide = compute_t<T>;
  const Tensor<Wide> rows = detail::as_contiguous(op, sorted.template to<Wide>());
  const Tensor<Wide> wanted = detail::as_contiguous(op, values.template to<Wide>());
  auto out = detail::allocate<std::int64_t>(op, values.shape(), values.device());
  detail::Launch launch{op, values.device()};
  launch.run(detail::SearchSorted<Wide>{{values.numel(), 1, 16},
                                        launch.write(out),
                                        launch.read(rows),
                                        launch.read(wanted),
                                        sorted.size(-1),
                                        is_shared ? values.numel() : values.size(-1),
                                        options.right});
  return out;
}

DEVSEL_INSTANTIATE_FOR_NUMBERS(searchsorted);

}  // namespace devsel
