#pragma once

#include <devsel/nn/layers/channel_norm.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>
#include <devsel/ops/normalization/normalization.hpp>

namespace devsel {
namespace nn {

struct BatchNormOptions {
  double eps = 1e-5;
  double momentum = 0.1;  ///< The weight of each new batch in the running statistics.
  bool affine = true;
  bool track_running_stats = true;  ///< If false, evaluation also uses batch statistics.
  bool bias = true;
};

}  // namespace nn

namespace detail {

/// The BatchNorm layers, which differ only in how many dimensions an input may have.
template <class Derived, class T, int FewestDims, int MostDims>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
struct BatchNormLayer : ChannelNormLayer<Derived, T> {
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
  explicit BatchNormLayer(Integer features, const nn::BatchNormOptions& options = {})
      : ChannelNormLayer<Derived, T>{"BatchNorm", features, options} {}

  Tensor<T> forward(const Tensor<T>& x) const {
    if (x.dim() < FewestDims || x.dim() > MostDims || x.size(1) != this->num_features) {
      constexpr const char* shapes[] = {"[N, C] or [N, C, L]", "[N, C, H, W]", "[N, C, D, H, W]"};
      fail<ShapeError>("{}: expected an input of shape {} with C = {}, but got {}",
                       this->type_name(), shapes[MostDims - 3], this->num_features, x.shape());
    }
    const bool tracks = this->running_mean.defined();
    const bool measures = this->is_training() || !tracks;
    Tensor<T> out = batch_norm(x, this->running_mean, this->running_var, this->weight, this->bias,
                               measures, this->momentum, this->eps);
    if (tracks && measures && !RuleInterceptor::in_replay()) this->num_batches_tracked += 1;
    return out;
  }
};

}  // namespace detail

namespace nn {

template <FloatingPoint T = float>
struct BatchNorm1d : detail::BatchNormLayer<BatchNorm1d<T>, T, 2, 3> {
  using detail::BatchNormLayer<BatchNorm1d, T, 2, 3>::BatchNormLayer;
};

template <FloatingPoint T = float>
struct BatchNorm2d : detail::BatchNormLayer<BatchNorm2d<T>, T, 4, 4> {
  using detail::BatchNormLayer<BatchNorm2d, T, 4, 4>::BatchNormLayer;
};

template <FloatingPoint T = float>
struct BatchNorm3d : detail::BatchNormLayer<BatchNorm3d<T>, T, 5, 5> {
  using detail::BatchNormLayer<BatchNorm3d, T, 5, 5>::BatchNormLayer;
};

}  // namespace nn
}  // namespace devsel
