// The ops that docs/tensors.md lists beyond those of ops.cpp.

#include <array>

#include "use.hpp"

namespace names {

void making(Floats x, const float* memory, ds::Device device) {
  are<Floats>(ds::empty_strided({2, 3}, {1, 2}), ds::meshgrid({x, x}, ds::Indexing::xy)[0],
              ds::from_vector(std::array{1.0F}, {1}), ds::rand_like(x), ds::randn_like(x),
              ds::bernoulli(x), ds::normal(x, x),
              ds::borrow(memory, {2}, {1}, device, [](const float*) {}));
  are<Indices>(ds::multinomial(x, 1), ds::get_rng_state());
  ds::set_rng_state(ds::get_rng_state());
  are<std::int64_t>(x.stride(0), x.storage_offset());
}

void rearranging(const Floats& x) {
  are<Floats>(x.unflatten(0, {1, 2}), x.movedim(0, 1), x.narrow(0, 0, 1), x.diagonal(),
              x.unfold(0, 2, 1), x.as_strided({2}, {1}), ds::unbind(x)[0]);
  are<Floats>(ds::pad(x, {1, 1}, {.mode = ds::PadMode::reflect}), ds::repeat(x, {2}),
              ds::tile(x, {2}), ds::repeat_interleave(x, 2), ds::flip(x, {0}), ds::roll(x, {1}),
              ds::tril(x), ds::triu(x), ds::diag(x), ds::diag_embed(x), ds::pixel_shuffle(x, 2),
              ds::pixel_unshuffle(x, 2), ds::select_scatter(x, x, 0, 0), ds::slice_scatter(x, x));
}

void in_place(Floats x, const Indices& index, const Mask& mask) {
  x.resize_({2}).add_(x).sub_(x).mul_(x).div_(x);
  ds::relu_(x);
  ds::clamp_(x, 0, 1);
  ds::masked_fill_(x, mask, 0);
  ds::lerp_(x, x, 0.5);
  ds::addcmul_(x, x, x);
  ds::addcdiv_(x, x, x);
  ds::index_put_(x, {mask}, 0.0F);
  ds::scatter_(x, 0, index, x);
  ds::scatter_add_(x, 0, index, x);
}

void mathematics(const Floats& x, const Indices& index, const Mask& mask) {
  are<Floats>(ds::neg(x), ds::div(x, x, ds::RoundingMode::floor), ds::fmod(x, x),
              ds::lerp(x, x, 0.5), ds::addcmul(x, x, x), ds::addcdiv(x, x, x), ds::dot(x, x),
              ds::mm(x, x), ds::bmm(x, x), ds::outer(x, x), ds::addmm(x, x, x),
              ds::einsum("ij,jk", x, x));
  are<Floats>(ds::exp2(x), ds::expm1(x), ds::log2(x), ds::log10(x), ds::logit(x),
              ds::logaddexp(x, x), ds::xlogy(x, x), ds::hypot(x, x), ds::erfc(x), ds::frac(x),
              ds::tan(x), ds::asin(x), ds::acos(x), ds::atan(x), ds::sinh(x), ds::cosh(x),
              ds::asinh(x), ds::acosh(x), ds::atanh(x), ds::atan2(x, x), ds::nan_to_num(x),
              ds::clamp_min(x, 0), ds::clamp_max(x, 1));
  are<Mask>(ds::logical_and(mask, mask), ds::logical_or(mask, mask), ds::logical_xor(mask, mask),
            ds::logical_not(mask), ds::isinf(x), ds::isfinite(x));
  are<Indices>(ds::bitwise_and(index, index), ds::bitwise_or(index, index),
               ds::bitwise_xor(index, index), ds::bitwise_not(index), ds::count_nonzero(x));
  are<Floats>(ds::logsumexp(x, 0), ds::cumprod(x, 0), ds::norm(x), ds::normalize(x),
              ds::cdist(x, x), ds::pdist(x), ds::pairwise_distance(x, x),
              ds::cosine_similarity(x, x));
}

void advanced_indexing(const Floats& x, const Indices& index, const Mask& mask) {
  are<Floats>(x[index], x[mask], ds::index(x, {ds::ellipsis, ds::Slice{1, 5, 2}, ds::new_axis}),
              ds::index_put(x, {index}, x), ds::scatter(x, 0, index, x),
              ds::scatter_add(x, 0, index, x),
              ds::scatter_reduce(x, 0, index, x, ds::ScatterReduction::amax),
              ds::masked_select(x, mask), ds::masked_scatter(x, mask, x), ds::unique(x),
              ds::unique(x, {}).values, ds::unique_consecutive(x));
  are<Indices>(ds::nonzero(x), ds::searchsorted(x, x), ds::bucketize(x, x),
               ds::unique(x, {}).inverse, ds::unique(x, {}).counts);
}

void gradients_and_precision(Floats x) {
  static_assert(ds::FloatingPoint<ds::Half> && ds::HalfPrecision<ds::BFloat16> &&
                std::same_as<ds::compute_t<std::int8_t>, std::int32_t>);
  const ds::EnableGrad enabled;
  const ds::Autocast scope{ds::DType::bfloat16};
  are<bool>(ds::is_autocast_enabled());

  x.retain_grad();
  (void)ds::autograd::grad({x}, {x}, {.retain_graph = true, .allow_unused = true});
  are<Floats>(ds::checkpoint([](const Floats& input) { return input; }, x));
}

}  // namespace names
