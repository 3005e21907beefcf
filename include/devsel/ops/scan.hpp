#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <devsel/cpu/scan.hpp>
#include <devsel/kernels/generate.hpp>
#include <devsel/tensor/gradient.hpp>

namespace devsel {
namespace detail {

/// Records no gradient.
template <class T>
auto running_sum(const Tensor<T>& x, int dim, bool from_end) {
  using Out = std::conditional_t<std::floating_point<T>, T, std::int64_t>;
  const NoGrad no_grad;
  const Tensor<Wide<T>> rows{converted<Wide<T>, T>("cumsum", *handle_of(x.transpose(dim, -1)))};
  const std::int64_t length = length_along(x.shape(), dim);

  Launch launch{"cumsum", x.device()};
  launch.run(RunningSum<Wide<T>>{launch.write(rows), rows.shape().product(0, x.dim() - 1), length,
                                 from_end});
  return rows.transpose(dim, -1).template to<Out>().contiguous();
}

}  // namespace detail

/// The running sums along `dim`. Floats are summed in double; integers and bools give int64.
template <Element T>
auto cumsum(const Tensor<T>& x, std::int64_t dim) {
  const int d = detail::wrap_dim("cumsum", dim, x.shape());
  auto out = detail::running_sum(x, d, false);

  if constexpr (std::floating_point<T>) {
    if (!detail::records(x)) return out;
    detail::record("cumsum", out, wrt(x, [d](const Tensor<T>& grad) {
                     return detail::running_sum(grad, d, true);
                   }));
  }
  return out;
}

}  // namespace devsel
