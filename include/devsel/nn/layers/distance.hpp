#pragma once

#include <devsel/core/option_checks.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/ops/distance/norm.hpp>

namespace devsel::nn {

struct CosineSimilarity : Module<CosineSimilarity> {
  CosineSimilarityOptions options;

  CosineSimilarity() = default;
  explicit CosineSimilarity(const CosineSimilarityOptions& given) : options{given} {
    detail::check_finite_not_negative("CosineSimilarity", "eps", options.eps);
  }

  template <class T, class U>
  Tensor<T> forward(const Tensor<T>& a, const Tensor<U>& b) const {
    return cosine_similarity(a, b, options);
  }
};

struct PairwiseDistance : Module<PairwiseDistance> {
  PairwiseDistanceOptions options;

  PairwiseDistance() = default;
  explicit PairwiseDistance(const PairwiseDistanceOptions& given) : options{given} {
    detail::check_finite_not_negative("PairwiseDistance", "eps", options.eps);
  }

  template <class T, class U>
  Tensor<T> forward(const Tensor<T>& a, const Tensor<U>& b) const {
    return pairwise_distance(a, b, options);
  }
};

}  // namespace devsel::nn
