#pragma once

#include <devsel/graph/aten/losses.hpp>
#include <devsel/ops/loss/binary.hpp>
#include <devsel/ops/loss/cross_entropy.hpp>
#include <devsel/ops/loss/margin.hpp>
#include <devsel/ops/loss/regression.hpp>

namespace devsel::detail::graph {

template <>
struct Conversion<Reduction> {
  static Reduction from(const Value& value) {
    return enumerator<Reduction>(value, {"none", "mean", "sum"});
  }
};

namespace aten {

DEVSEL_INLINE void add_classification_losses(Table& table) {
  table.add(
      "cross_entropy_loss(self, target, weight=None, reduction=1, ignore_index=-100, "
      "label_smoothing=0)",
      []<class T>(In<T> logits, Any target, In<T> weight, Reduction reduction, Int ignored,
                  double smoothing) {
        CrossEntropyOptions options{ignored, reduction};
        if (weight.defined()) options.weight = weight;
        if (smoothing != 0) options.label_smoothing = smoothing;
        if (is_floating_point(target.dtype()))
          return cross_entropy(logits, target.to<T>(), options);
        return cross_entropy(logits, target.to<Int>(), options);
      });
  table.add(
      "nll_loss|nll_loss_nd|nll_loss2d(self, target, weight=None, reduction=1, ignore_index=-100)",
      []<class T>(In<T> x, In<Int> labels, In<T> weight, Reduction reduction, Int ignored) {
        return nll_loss(x, labels, {weight, ignored, reduction});
      });
  table.add("binary_cross_entropy(self, target, weight=None, reduction=1)",
            []<class T>(In<T> x, In<T> target, In<T> weight, Reduction reduction) {
              return binary_cross_entropy(x, target, {weight, reduction});
            });
  table.add(
      "binary_cross_entropy_with_logits(self, target, weight=None, pos_weight=None, reduction=1)",
      []<class T>(In<T> x, In<T> target, In<T> weight, In<T> positive, Reduction reduction) {
        BCEWithLogitsOptions options{reduction};
        if (weight.defined()) options.weight = weight;
        if (positive.defined()) options.pos_weight = positive;
        return binary_cross_entropy_with_logits(x, target, options);
      });
  table.add("kl_div(self, target, reduction=1, log_target=False)",
            []<class T>(In<T> x, In<T> target, Reduction reduction, bool log_target) {
              return kl_div(x, target, {reduction, log_target});
            });
}

DEVSEL_INLINE void add_losses(Table& table) {
  add_classification_losses(table);

  table.add("mse_loss(self, target, reduction=1)",
            []<class T>(In<T> x, In<T> target, Reduction reduction) {
              return mse_loss(x, target, {reduction});
            });
  table.add("l1_loss(self, target, reduction=1)",
            []<class T>(In<T> x, In<T> target, Reduction reduction) {
              return l1_loss(x, target, {reduction});
            });
  table.add("smooth_l1_loss(self, target, reduction=1, beta=1)",
            []<class T>(In<T> x, In<T> target, Reduction reduction, double beta) {
              return smooth_l1_loss(x, target, {reduction, beta});
            });
  table.add("huber_loss(self, target, reduction=1, delta=1)",
            []<class T>(In<T> x, In<T> target, Reduction reduction, double delta) {
              return huber_loss(x, target, {reduction, delta});
            });

  table.add("margin_ranking_loss(input1, input2, target, margin=0, reduction=1)",
            []<class T>(In<T> a, In<T> b, In<T> target, double margin, Reduction reduction) {
              return margin_ranking_loss(a, b, target, {margin, reduction});
            });
  table.add("cosine_embedding_loss(input1, input2, target, margin=0, reduction=1)",
            []<class T>(In<T> a, In<T> b, In<T> target, double margin, Reduction reduction) {
              return cosine_embedding_loss(a, b, target, {margin, reduction});
            });
  table.add(
      "triplet_margin_loss(anchor, positive, negative, margin=1, p=2, eps=1e-6, swap=False, "
      "reduction=1)",
      []<class T>(In<T> anchor, In<T> positive, In<T> negative, double margin, double p, double eps,
                  bool swap, Reduction reduction) {
        return triplet_margin_loss(anchor, positive, negative, {margin, p, eps, swap, reduction});
      });
}

}  // namespace aten
}  // namespace devsel::detail::graph
