#pragma once

#include <concepts>
#include <utility>

#include <devsel/nn/module/module.hpp>
#include <devsel/ops/ctc/ctc.hpp>
#include <devsel/ops/loss/loss.hpp>

// Each forward returns auto, or Clang's message for a wrong type would not show the caller's line.

namespace devsel {
namespace detail {

/// A layer that holds a loss function's options. As in PyTorch, its weights are buffers.
template <class Derived, class Options>
struct LossLayer : nn::Module<Derived> {  // NOLINT(bugprone-crtp-constructor-accessibility)
  Options options;

  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility)
  LossLayer() = default;
  explicit LossLayer(Options settings) : options{std::move(settings)} {}
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  void members([[maybe_unused]] nn::Members& members) override {
    if constexpr (requires { options.weight; }) members.buffer("weight", options.weight);
  }
};

}  // namespace detail

namespace nn {

struct CrossEntropyLoss : detail::LossLayer<CrossEntropyLoss, CrossEntropyOptions> {
  using LossLayer::LossLayer;

  template <class T, class Target>
  auto forward(const Tensor<T>& logits, const Tensor<Target>& target) const {
    return cross_entropy(logits, target, options);
  }
};

struct NLLLoss : detail::LossLayer<NLLLoss, NLLOptions> {
  using LossLayer::LossLayer;

  template <class T, class Label>
  auto forward(const Tensor<T>& log_probs, const Tensor<Label>& labels) const {
    return nll_loss(log_probs, labels, options);
  }
};

struct CTCLoss : detail::LossLayer<CTCLoss, CTCOptions> {
  using LossLayer::LossLayer;

  template <class T, class Label>
  auto forward(const Tensor<T>& log_probs, const Tensor<Label>& targets,
               const detail::CtcLengths& input_lengths,
               const detail::CtcLengths& target_lengths) const {
    return ctc_loss(log_probs, targets, input_lengths, target_lengths, options);
  }
};

struct MSELoss : detail::LossLayer<MSELoss, LossOptions> {
  using LossLayer::LossLayer;

  template <class T, class U>
  auto forward(const Tensor<T>& input, const Tensor<U>& target) const {
    return mse_loss(input, target, options);
  }
};

struct L1Loss : detail::LossLayer<L1Loss, LossOptions> {
  using LossLayer::LossLayer;

  template <class T, class U>
  auto forward(const Tensor<T>& input, const Tensor<U>& target) const {
    return l1_loss(input, target, options);
  }
};

struct SmoothL1Loss : detail::LossLayer<SmoothL1Loss, SmoothL1Options> {
  using LossLayer::LossLayer;

  template <class T, class U>
  auto forward(const Tensor<T>& input, const Tensor<U>& target) const {
    return smooth_l1_loss(input, target, options);
  }
};

struct HuberLoss : detail::LossLayer<HuberLoss, HuberOptions> {
  using LossLayer::LossLayer;

  template <class T, class U>
  auto forward(const Tensor<T>& input, const Tensor<U>& target) const {
    return huber_loss(input, target, options);
  }
};

struct KLDivLoss : detail::LossLayer<KLDivLoss, KLDivOptions> {
  using LossLayer::LossLayer;

  template <class T, class U>
  auto forward(const Tensor<T>& input, const Tensor<U>& target) const {
    return kl_div(input, target, options);
  }
};

struct BCELoss : detail::LossLayer<BCELoss, BCEOptions> {
  using LossLayer::LossLayer;

  template <class T, class U>
  auto forward(const Tensor<T>& input, const Tensor<U>& target) const {
    return binary_cross_entropy(input, target, options);
  }
};

struct BCEWithLogitsLoss : Module<BCEWithLogitsLoss> {
  LossOptions options;
  detail::WeightOption<detail::WeightedLogitLoss> weight;
  detail::WeightOption<detail::WeightedLogitLoss> pos_weight;

  BCEWithLogitsLoss() = default;
  explicit BCEWithLogitsLoss(const BCEWithLogitsOptions& settings)
      : options{settings.reduction}, weight{settings.weight}, pos_weight{settings.pos_weight} {}

  template <std::same_as<LossOptions> Options>
  explicit BCEWithLogitsLoss(Options settings) : options{settings} {}

  template <class T, class U>
  auto forward(const Tensor<T>& logits, const Tensor<U>& target) const {
    return binary_cross_entropy_with_logits(logits, target,
                                            {options.reduction, weight, pos_weight});
  }

  void members(Members& members) override {
    members.buffer("weight", weight);
    members.buffer("pos_weight", pos_weight);
  }
};

struct MarginRankingLoss : detail::LossLayer<MarginRankingLoss, MarginOptions> {
  using LossLayer::LossLayer;

  template <class T, class U, class Sign>
  auto forward(const Tensor<T>& input1, const Tensor<U>& input2, const Tensor<Sign>& target) const {
    return margin_ranking_loss(input1, input2, target, options);
  }
};

struct CosineEmbeddingLoss : detail::LossLayer<CosineEmbeddingLoss, MarginOptions> {
  using LossLayer::LossLayer;

  template <class T, class U, class Sign>
  auto forward(const Tensor<T>& input1, const Tensor<U>& input2, const Tensor<Sign>& target) const {
    return cosine_embedding_loss(input1, input2, target, options);
  }
};

struct TripletMarginLoss : detail::LossLayer<TripletMarginLoss, TripletMarginOptions> {
  using LossLayer::LossLayer;

  template <class T, class U, class V>
  auto forward(const Tensor<T>& anchor, const Tensor<U>& positive,
               const Tensor<V>& negative) const {
    return triplet_margin_loss(anchor, positive, negative, options);
  }
};

}  // namespace nn
}  // namespace devsel
