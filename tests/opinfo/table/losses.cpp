// Loss functions.

#include "../table.hpp"

namespace opinfo {
namespace {

ds::Reduction reduction_of(const Arguments& in) {
  return in.choice<ds::Reduction>("reduction", {"none", "mean", "sum", "batchmean"});
}

void add_regression_losses(Table& table) {
  table.add<Floats>("mse_loss", "input, target, reduction='mean'", [](auto& in) {
    return ds::mse_loss(in.x(), in.tensor("target"), {.reduction = reduction_of(in)});
  });
  table.add<Floats>("l1_loss", "input, target, reduction='mean'", [](auto& in) {
    return ds::l1_loss(in.x(), in.tensor("target"), {.reduction = reduction_of(in)});
  });
  table.add<Floats>("huber_loss", "input, target, reduction='mean', delta=1", [](auto& in) {
    return ds::huber_loss(in.x(), in.tensor("target"),
                          {.reduction = reduction_of(in), .delta = in.real("delta")});
  });
  table.add<Floats>("smooth_l1_loss", "input, target, reduction='mean', beta=1", [](auto& in) {
    return ds::smooth_l1_loss(in.x(), in.tensor("target"),
                              {.reduction = reduction_of(in), .beta = in.real("beta")});
  });
  table.add<Floats>("kl_div", "input, target, reduction='mean', log_target=False", [](auto& in) {
    return ds::kl_div(in.x(), in.tensor("target"),
                      {.reduction = reduction_of(in), .log_target = in.flag("log_target")});
  });
}

// An option that is set chooses other kernels, so these leave out those that a sample leaves out.

template <class T>
ds::Tensor<T> cross_entropy_of(const ArgumentsOf<T>& in) {
  ds::CrossEntropyOptions options{.ignore_index = in.integer("ignore_index"),
                                  .reduction = reduction_of(in)};
  if (in.has("weight")) options.weight = in.tensor("weight");
  if (in.has("label_smoothing")) options.label_smoothing = in.real("label_smoothing");

  if (in["target"].type == "int64 tensor")
    return ds::cross_entropy(in.x(), in.indices("target"), options);
  return ds::cross_entropy(in.x(), in.tensor("target"), options);
}

template <class T>
ds::Tensor<T> logit_loss_of(const ArgumentsOf<T>& in) {
  ds::BCEWithLogitsOptions options{.reduction = reduction_of(in)};
  if (in.has("weight")) options.weight = in.tensor("weight");
  if (in.has("pos_weight")) options.pos_weight = in.tensor("pos_weight");
  return ds::binary_cross_entropy_with_logits(in.x(), in.tensor("target"), options);
}

ds::detail::CtcLengths lengths_of(const Arguments& in, const char* name) {
  if (in[name].is_sequence()) return in.integers(name);
  return in.indices(name);
}

void add_class_losses(Table& table) {
  table.add<Floats>(
      "cross_entropy",
      "input, target, weight=None, ignore_index=-100, reduction='mean', label_smoothing=None",
      [](auto& in) { return cross_entropy_of(in); });
  table.add<Floats>("nll_loss", "input, target, weight=None, ignore_index=-100, reduction='mean'",
                    [](auto& in) {
                      return ds::nll_loss(in.x(), in.indices("target"),
                                          {.weight = in.tensor("weight"),
                                           .ignore_index = in.integer("ignore_index"),
                                           .reduction = reduction_of(in)});
                    });
  table.add<Floats>("binary_cross_entropy", "input, target, weight=None, reduction='mean'",
                    [](auto& in) {
                      return ds::binary_cross_entropy(
                          in.x(), in.tensor("target"),
                          {.weight = in.tensor("weight"), .reduction = reduction_of(in)});
                    });
  table.add<Floats>("binary_cross_entropy_with_logits",
                    "input, target, weight=None, reduction='mean', pos_weight=None",
                    [](auto& in) { return logit_loss_of(in); });

  // PyTorch's gradient is only right after log_softmax, so samples.py puts that first.
  table.add<Floats>("ctc_loss",
                    "input, targets, input_lengths, target_lengths, blank=0, reduction='mean', "
                    "zero_infinity=False",
                    [](auto& in) {
                      return ds::ctc_loss(ds::log_softmax(in.x(), -1), in.indices("targets"),
                                          lengths_of(in, "input_lengths"),
                                          lengths_of(in, "target_lengths"),
                                          {.blank = in.integer("blank"),
                                           .reduction = reduction_of(in),
                                           .zero_infinity = in.flag("zero_infinity")});
                    });
}

ds::MarginOptions margin_options(const Arguments& in) {
  return {.margin = in.real("margin"), .reduction = reduction_of(in)};
}

ds::TripletMarginOptions triplet_options(const Arguments& in) {
  return {.margin = in.real("margin"),
          .p = in.real("p"),
          .eps = in.real("eps"),
          .swap = in.flag("swap"),
          .reduction = reduction_of(in)};
}

void add_margin_losses(Table& table) {
  const char* paired = "input, other, target, margin=0, reduction='mean'";
  table.add<Floats>("margin_ranking_loss", paired, [](auto& in) {
    return ds::margin_ranking_loss(in.x(), in.tensor("other"), in.tensor("target"),
                                   margin_options(in));
  });
  table.add<Floats>("cosine_embedding_loss", paired, [](auto& in) {
    return ds::cosine_embedding_loss(in.x(), in.tensor("other"), in.tensor("target"),
                                     margin_options(in));
  });
  table.add<Floats>(
      "triplet_margin_loss",
      "input, positive, negative, margin=1, p=2, eps=1e-6, swap=False, reduction='mean'",
      [](auto& in) {
        return ds::triplet_margin_loss(in.x(), in.tensor("positive"), in.tensor("negative"),
                                       triplet_options(in));
      });
}

}  // namespace

void add_losses(Table& table) {
  add_regression_losses(table);
  add_class_losses(table);
  add_margin_losses(table);
}

}  // namespace opinfo
