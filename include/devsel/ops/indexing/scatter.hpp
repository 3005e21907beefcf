#pragma once

// out[index[i][j]][j] is given src[i][j] for `dim` 0, and likewise for the others. The index may be
// smaller than `src`, and smaller than `x` apart from `dim`. Indices are checked as for gather.

#include <cstdint>

#include <devsel/tensor/scalar.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel {

enum class ScatterReduction : std::uint8_t { sum, prod, mean, amax, amin };

struct ScatterReduceOptions {
  bool include_self =
      true;  ///< Whether an element of `x` takes part where something is sent to it.
};

/// A copy of `x`, with the elements that `index` names replaced. Where it names one several times,
/// the CPU keeps the last value, and a GPU any of them.
template <class T, detail::IndexType Index = std::int64_t, class U = T>
  requires detail::SameType<T, U> && Element<T>
Tensor<T> scatter(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                  const Tensor<U>& src);

template <Element T, detail::IndexType Index, detail::Arithmetic Value>
Tensor<T> scatter(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index, Value value) {
  const auto one =
      detail::allocate<T>("scatter", {}, x.device()).fill_(detail::scalar_as<T>("scatter", value));
  return scatter(x, dim, index, one.expand(index.shape()));
}

/// A copy of `x`, with `src` added at the places that `index` names.
template <class T, detail::IndexType Index = std::int64_t, class U = T>
  requires detail::SameType<T, U> && Element<T>
Tensor<T> scatter_add(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                      const Tensor<U>& src);

/// The same with another reduction. The mean of integers is rounded down.
template <class T, detail::IndexType Index = std::int64_t, class U = T>
  requires detail::SameType<T, U> && Number<T>
Tensor<T> scatter_reduce(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                         const Tensor<U>& src, ScatterReduction reduction,
                         ScatterReduceOptions options = {});

template <Element T, class Index, class Source>
Tensor<T> scatter_(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                   const Source& src) {
  return x.copy_(scatter(x, dim, index, src));
}

template <Element T, class Index, class U>
Tensor<T> scatter_add_(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                       const Tensor<U>& src) {
  return x.copy_(scatter_add(x, dim, index, src));
}

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/ops/indexing/scatter-inl.hpp>
#endif
