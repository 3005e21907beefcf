#include "use.hpp"

namespace names {

void elementwise(Floats x, const Indices& index, const Mask& mask) {
  are<Floats>(x + x, x - 1, 2 * x, x / x, x % 2, -x, index / index, x += x, x -= 1, x *= x, x /= 2,
              ds::floor_divide(x, x), ds::remainder(x, 2), ds::pow(x, 2), ds::pow(x, x),
              ds::square(x), ds::reciprocal(x));
  are<Floats>(ds::exp(x), ds::log(x), ds::log1p(x), ds::sqrt(x), ds::rsqrt(x), ds::sin(x),
              ds::cos(x), ds::tanh(x), ds::erf(x), ds::abs(x), ds::sign(x), ds::floor(x),
              ds::ceil(x), ds::trunc(x), ds::round(x), ds::relu(x), ds::sigmoid(x), ds::silu(x),
              ds::gelu(x), ds::map(x, [](float value) { return value; }));
  are<Floats>(ds::where(mask, x, 0), ds::masked_fill(x, mask, 1), ds::maximum(x, x),
              ds::minimum(x, 0), ds::clamp(x, 0), ds::clamp(x, std::nullopt, 1));
  are<Mask>(x == 0, x != 0, x < 0, x <= 0, x > 0, x >= 0, mask & !mask, mask | ~mask, mask ^ !mask,
            ds::isnan(x), ds::isclose(x, x), ds::isclose(x, x, 1e-5, 1e-8, true));
  are<bool>(ds::equal(x, x), ds::allclose(x, x), ds::allclose(x, x, 1e-5, 1e-8, true));
}

// devsel's operators must not get in the way of other types'.
std::string unrelated_operators(const std::string& text, const std::vector<int>& list) {
  using namespace devsel;
  are<bool>(list.begin() + 1 < list.end(), text == "a", list.end() - list.begin() != 0);
  return text + "!";
}

void reductions(const Floats& x, const Mask& mask, const ds::Dims& dims) {
  are<ds::Dims>(1, std::vector<std::int64_t>{0, 1});
  are<std::size_t>(dims.list().size());
  are<Floats>(ds::sum(x), ds::sum(x, {0, 1}, true), ds::mean(x), ds::mean(x, dims, true),
              ds::prod(x), ds::prod(x, dims, true), ds::amax(x), ds::amax(x, dims, true),
              ds::amin(x), ds::amin(x, dims, true), ds::max(x), ds::min(x), ds::var(x),
              ds::var(x, dims, ds::VarianceOptions{.correction = 0, .keepdim = true}),
              ds::stddev(x), ds::stddev(x, dims, {.keepdim = true}), ds::cumsum(x, 0),
              ds::softmax(x, 1), ds::log_softmax(x, 1));
  are<Indices>(ds::sum(mask), ds::argmax(x), ds::argmax(x, 1, true), ds::argmin(x),
               ds::argmin(x, 1, true), ds::argsort(x), ds::argsort(x, 0, true),
               ds::sort(x).indices);
  are<Mask>(ds::any(mask), ds::any(mask, dims, true), ds::all(mask), ds::all(mask, dims, true));
  are<ds::ValuesAndIndices<float>>(ds::sort(x, 0, true), ds::topk(x, 2), ds::topk(x, 2, 0, false),
                                   ds::max(x, 0), ds::max(x, 0, true), ds::min(x, 0),
                                   ds::min(x, 0, true));
  const auto [values, indices] = ds::sort(x);
  are<Floats>(values, ds::sort(x).values);
}

void indexing(const Floats& x, const Indices& index, const std::vector<Floats>& list) {
  are<Floats>(ds::index_select(x, 0, index), ds::gather(x, 0, index), ds::index_add(x, 0, index, x),
              ds::index_add(x, 0, index, x, 2), ds::embedding(index, x), ds::embedding(index, x, 0),
              ds::bincount(index, x), ds::bincount(index, x, 9), ds::cat({x, x}), ds::cat(list, 1),
              ds::stack({x, x}), ds::stack(list, 1));
  are<Indices>(ds::one_hot(index), ds::one_hot(index, 9), ds::bincount(index),
               ds::bincount(index, 9));
  are<std::vector<Floats>>(ds::split(x, 2), ds::split(x, {1, 2}, 1), ds::chunk(x, 2),
                           ds::chunk(x, 2, 1));
}

void layers(const Floats& x, const Mask& mask) {
  const ds::ConvolutionOptions convolution{
      .stride = 2, .padding = {1, 2}, .dilation = 1, .groups = 2};
  const ds::MaxPoolOptions largest{.stride = 2, .padding = 1, .dilation = 1, .ceil_mode = true};
  const ds::AvgPoolOptions average{
      .stride = {1, 2}, .padding = 1, .ceil_mode = true, .count_include_pad = false};
  const ds::AttentionOptions attention{
      .attn_mask = mask, .dropout_p = 0.1, .is_causal = false, .scale = 1};

  are<ds::Size2d>(largest.stride.value_or(2));
  are<Floats>(ds::matmul(x, x), ds::linear(x, x), ds::linear(x, x, x), ds::conv2d(x, x),
              ds::conv2d(x, x, x, convolution), ds::max_pool2d(x, 2), ds::max_pool2d(x, 2, largest),
              ds::avg_pool2d(x, 2), ds::avg_pool2d(x, 2, average),
              ds::adaptive_avg_pool2d(x, {1, 2}), ds::dropout(x), ds::dropout(x, 0.1, false),
              ds::batch_norm(x, x, x), ds::batch_norm(x, x, x, x, x, true, 0.1, 1e-5),
              ds::layer_norm(x, {4}), ds::layer_norm(x, {4}, x, x, 1e-5),
              ds::scaled_dot_product_attention(x, x, x),
              ds::scaled_dot_product_attention(x, x, x, attention));
}

void losses(const Floats& x, const Indices& labels) {
  const ds::CrossEntropyOptions classes{.ignore_index = 0, .reduction = ds::Reduction::none};
  const ds::LossOptions summed{.reduction = ds::Reduction::sum};
  are<Floats>(ds::cross_entropy(x, labels), ds::cross_entropy(x, labels, classes),
              ds::mse_loss(x, x), ds::mse_loss(x, x, summed),
              ds::binary_cross_entropy_with_logits(x, x),
              ds::binary_cross_entropy_with_logits(x, x, {.reduction = ds::Reduction::mean}));

  are<Floats>(ds::nn::CrossEntropyLoss{}(x, labels), ds::nn::MSELoss{}(x, x),
              ds::nn::BCEWithLogitsLoss{}(x, x));
  are<Floats>(ds::nn::CrossEntropyLoss{}.forward(x, labels), ds::nn::MSELoss{}.forward(x, x),
              ds::nn::BCEWithLogitsLoss{}.forward(x, x));
  are<ds::CrossEntropyOptions>(ds::nn::CrossEntropyLoss{classes}.options);
  are<ds::LossOptions>(ds::nn::MSELoss{summed}.options, ds::nn::BCEWithLogitsLoss{summed}.options);
}

}  // namespace names
