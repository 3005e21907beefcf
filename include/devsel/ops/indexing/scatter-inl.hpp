#pragma once

#include <cstdint>
#include <type_traits>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/comparison/comparison.hpp>
#include <devsel/ops/comparison/select.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/indexing/cpu.hpp>
#include <devsel/ops/indexing/gather_scatter.hpp>
#include <devsel/ops/indexing/scatter.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel {
namespace detail {

/// A scatter's operands, once they have been checked. A scalar counts as a vector of one.
template <class T>
struct ScatterOperands {
  Tensor<T> x;
  int dim;
  Tensor<std::int64_t> index;
  Tensor<T> src;  ///< In the shape of `index`.

  ScatterOperands(const char* op, const Tensor<T>& whole, std::int64_t along,
                  const Tensor<std::int64_t>& places, const Tensor<T>& source)
      : x{at_least_1d(whole)},
        dim{wrap_dim(op, along, whole.shape())},
        index{at_least_1d(places)},
        src{at_least_1d(source)} {
    check_same_device(op, x.device(), index.device());
    check_same_device(op, x.device(), src.device());
    if (index.numel() == 0) {
      Shape none = x.shape();
      none[dim] = 0;
      index = index.reshape(none);
      src = src.flatten().slice(0, 0, 0).reshape(none);
      return;
    }

    bool fits = index.dim() == x.dim() && index.dim() == src.dim();
    for (int d = 0; fits && d < x.dim(); ++d) {
      fits = index.size(d) <= src.size(d) && (d == dim || index.size(d) <= x.size(d));
      if (fits && index.size(d) < src.size(d)) src = src.narrow(d, 0, index.size(d));
    }
    if (fits) return;
    fail<ShapeError>(
        "{}: an index of shape {} must fit in the source's shape {}, and in shape {} apart from "
        "dimension {}",
        op, places.shape(), source.shape(), whole.shape(), along);
  }

 private:
  template <class U>
  static Tensor<U> at_least_1d(const Tensor<U>& values) {
    return values.dim() == 0 ? values.unsqueeze(0) : values;
  }
};

/// Combines in a type that a GPU has atomics for. Records no gradient.
template <class T>
Tensor<T> scatter_combined(const char* op, const ScatterOperands<T>& in, Combine combine) {
  using Word = Combined<T>;
  const Tensor<Word> total{converted<Word, T>(op, *handle_of(in.x))};
  scatter_add_into(op, total, in.dim, in.index, in.src.detach().template to<Word>(), combine);
  return total.template to<T>();
}

/// The elements that tie for an extreme share its gradient equally.
template <class T>
void record_scattered_extreme(const Tensor<T>& out, const ScatterOperands<T>& in) {
  const auto rule = [x = Saved{in.x}, src = Saved{in.src}, index = Saved{in.index}, y = Saved{out},
                     dim = in.dim](const Handle* grad, Handle* results) {
    const auto wins = [](const Tensor<T>& values, const Tensor<T>& best) {
      return ((values == best) | isnan(values)).template to<T>();
    };
    const Tensor<T> own = wins(*x, *y);
    const Tensor<T> sent = wins(*src, gather_along("gather", *y, dim, *index));
    const Tensor<T> share = Tensor<T>{*grad} / scatter_add(own, dim, *index, sent);
    results[0] = handle_of(own * share);
    results[1] = handle_of(sent * gather_along("gather", share, dim, *index));
  };
  Recording::record_jointly("scatter_reduce", std::vector{handle_of(out)},
                            {handle_of(in.x), handle_of(in.src)}, Rule{rule});
}

/// A factor's derivative is the product of the others, found without dividing by zero.
template <class T>
void record_scattered_product(const Tensor<T>& out, const ScatterOperands<T>& in) {
  const auto rule = [x = Saved{in.x}, src = Saved{in.src}, index = Saved{in.index}, dim = in.dim](
                        const Handle* grad, Handle* results) {
    const auto is_zero = [](const Tensor<T>& values) { return (values == 0).template to<T>(); };
    const auto derivative = [&](const Tensor<T>& values, const Tensor<T>& zeros,
                                const Tensor<T>& rest) {
      return handle_of(where(zeros == is_zero(values), rest / (values + is_zero(values)), 0));
    };

    const Tensor<T> zeros = scatter_add(is_zero(*x), dim, *index, is_zero(*src));
    const Tensor<T> rest =
        Tensor<T>{*grad} *
        scatter_reduce(*x + is_zero(*x), dim, *index, *src + is_zero(*src), ScatterReduction::prod);
    results[0] = derivative(*x, zeros, rest);
    results[1] = derivative(*src, gather_along("gather", zeros, dim, *index),
                            gather_along("gather", rest, dim, *index));
  };
  Recording::record_jointly("scatter_reduce", std::vector{handle_of(out)},
                            {handle_of(in.x), handle_of(in.src)}, Rule{rule});
}

/// What leaves any value as it is under a reduction.
template <class T>
T identity_of(ScatterReduction reduction) {
  switch (reduction) {
    case ScatterReduction::prod: return 1;
    case ScatterReduction::amax: return FloatingPoint<T> ? -math::infinity<T> : math::lowest<T>;
    case ScatterReduction::amin: return FloatingPoint<T> ? math::infinity<T> : math::highest<T>;
    default: return 0;
  }
}

}  // namespace detail

template <class T, detail::IndexType Index, class U>
  requires detail::SameType<T, U> && Element<T>
Tensor<T> scatter(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                  const Tensor<U>& src) {
  const detail::ScatterOperands<T> in{"scatter", x, dim, index, src};
  const Tensor<T> out = in.x.detach().clone();
  detail::scatter_into("scatter", *handle_of(out), in.dim, *handle_of(in.index),
                       *handle_of(in.src));

  if constexpr (FloatingPoint<T>) {
    const Saved places{in.index};
    detail::record("scatter", out,
                   wrt(in.x, [places, d = in.dim](
                                 const Tensor<T>& grad) { return scatter(grad, d, *places, 0); }),
                   wrt(in.src, [places, d = in.dim](const Tensor<T>& grad) {
                     return detail::gather_along("scatter", grad, d, *places);
                   }));
  }
  return x.dim() == 0 ? out.squeeze(0) : out;
}

template <class T, detail::IndexType Index, class U>
  requires detail::SameType<T, U> && Element<T>
Tensor<T> scatter_add(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                      const Tensor<U>& src) {
  constexpr const char* op = "scatter_add";
  const detail::ScatterOperands<T> in{op, x, dim, index, src};
  const Tensor<T> out = detail::scatter_combined(op, in, detail::Combine::add);

  if constexpr (FloatingPoint<T>) {
    detail::record(op, out, wrt(in.x, [](const Tensor<T>& grad) { return grad; }),
                   wrt(in.src, [places = Saved{in.index}, d = in.dim](const Tensor<T>& grad) {
                     return detail::gather_along(op, grad, d, *places);
                   }));
  }
  return x.dim() == 0 ? out.squeeze(0) : out;
}

template <class T, detail::IndexType Index, class U>
  requires detail::SameType<T, U> && Number<T>
Tensor<T> scatter_reduce(const Tensor<T>& x, std::int64_t dim, const Tensor<Index>& index,
                         const Tensor<U>& src, ScatterReduction reduction,
                         ScatterReduceOptions options) {
  if constexpr (HalfPrecision<T>) {
    return detail::computed_wide<T>(scatter_reduce<float>, x, dim, index, src, reduction, options);
  } else {
    using enum ScatterReduction;
    detail::ScatterOperands<T> in{"scatter_reduce", x, dim, index, src};
    if (!options.include_self)
      in.x = scatter(in.x, in.dim, in.index, detail::identity_of<T>(reduction));

    Tensor<T> out;
    if (reduction == sum || reduction == mean) {
      out = scatter_add(in.x, in.dim, in.index, in.src);
    } else {
      const auto extreme = reduction == amax ? detail::Combine::maximum : detail::Combine::minimum;
      out = detail::scatter_combined("scatter_reduce", in,
                                     reduction == prod ? detail::Combine::multiply : extreme);
      if constexpr (FloatingPoint<T>) {
        reduction == prod ? detail::record_scattered_product(out, in)
                          : detail::record_scattered_extreme(out, in);
      }
    }

    if (reduction == mean) {
      const auto sent = detail::scattered("scatter_reduce", out.shape(), in.dim, in.index,
                                          ones<std::int64_t>({}, x.device()));
      const auto counts = options.include_self ? sent + 1 : maximum(sent, 1);
      if constexpr (FloatingPoint<T>) {
        out = out / counts.template to<T>();
      } else {
        out = floor_divide(out.template to<std::int64_t>(), counts).template to<T>();
      }
    }
    return x.dim() == 0 ? out.squeeze(0) : out;
  }
}

DEVSEL_INSTANTIATE_FOR_ELEMENTS(scatter, std::int64_t);
DEVSEL_INSTANTIATE_FOR_ELEMENTS(scatter_add);
DEVSEL_INSTANTIATE_FOR_NUMBERS(scatter_reduce);

}  // namespace devsel
