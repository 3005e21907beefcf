#pragma once

#include <devsel/nn/layers/channel_norm.hpp>
#include <devsel/ops/normalization/normalization.hpp>

namespace devsel {
namespace nn {

struct InstanceNormOptions {
  double eps = 1e-5;
  double momentum = 0.1;  ///< The weight of each new batch in the running statistics.
  bool affine = false;
  bool track_running_stats = false;  ///< If true, evaluation uses the running statistics.
  bool bias = true;
};

}  // namespace nn

namespace detail {

/// The InstanceNorm layers, which differ only in how many spatial dimensions an input has.
template <class Derived, class T, int Axes>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
struct InstanceNormLayer : ChannelNormLayer<Derived, T> {
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
  explicit InstanceNormLayer(Integer features, const nn::InstanceNormOptions& options = {})
      : ChannelNormLayer<Derived, T>{"InstanceNorm", features, options} {}

  /// As in PyTorch, `num_batches_tracked` stays 0.
  Tensor<T> forward(const Tensor<T>& x) const {
    if (x.dim() == Axes + 1) return forward(x.unsqueeze(0)).squeeze(0);
    if (x.dim() != Axes + 2) {
      constexpr const char* sizes[] = {"L", "H, W", "D, H, W"};
      fail<ShapeError>("{0}: expected an input of shape [N, C, {1}] or [C, {1}], but got {2}",
                       this->type_name(), sizes[Axes - 1], x.shape());
    }
    const bool measures = this->is_training() || !this->running_mean.defined();
    return instance_norm(x, this->running_mean, this->running_var, this->weight, this->bias,
                         measures, this->momentum, this->eps);
  }
};

}  // namespace detail

namespace nn {

template <FloatingPoint T = float>
struct InstanceNorm1d : detail::InstanceNormLayer<InstanceNorm1d<T>, T, 1> {
  using detail::InstanceNormLayer<InstanceNorm1d, T, 1>::InstanceNormLayer;
};

template <FloatingPoint T = float>
struct InstanceNorm2d : detail::InstanceNormLayer<InstanceNorm2d<T>, T, 2> {
  using detail::InstanceNormLayer<InstanceNorm2d, T, 2>::InstanceNormLayer;
};

template <FloatingPoint T = float>
struct InstanceNorm3d : detail::InstanceNormLayer<InstanceNorm3d<T>, T, 3> {
  using detail::InstanceNormLayer<InstanceNorm3d, T, 3>::InstanceNormLayer;
};

}  // namespace nn
}  // namespace devsel
