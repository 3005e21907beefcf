// The functions behind layers, other than activations, convolution and pooling.

#include "../table.hpp"

namespace opinfo {
namespace {

void add_normalizations(Table& table) {
  table.add<Floats>(
      "batch_norm",
      "input, running_mean, running_var, weight=None, bias=None, training=False, momentum=0.1, "
      "eps=1e-5",
      [](auto& in) {
        return ds::batch_norm(in.x(), in.tensor("running_mean"), in.tensor("running_var"),
                              in.tensor("weight"), in.tensor("bias"), in.flag("training"),
                              in.real("momentum"), in.real("eps"));
      });
  table.add<Floats>(
      "instance_norm",
      "input, running_mean=None, running_var=None, weight=None, bias=None, use_input_stats=True, "
      "momentum=0.1, eps=1e-5",
      [](auto& in) {
        return ds::instance_norm(in.x(), in.tensor("running_mean"), in.tensor("running_var"),
                                 in.tensor("weight"), in.tensor("bias"), in.flag("use_input_stats"),
                                 in.real("momentum"), in.real("eps"));
      });
  table.add<Floats>("group_norm", "input, groups, weight=None, bias=None, eps=1e-5", [](auto& in) {
    return ds::group_norm(in.x(), in.integer("groups"), in.tensor("weight"), in.tensor("bias"),
                          in.real("eps"));
  });
  table.add<Floats>("layer_norm", "input, shape, weight=None, bias=None, eps=1e-5", [](auto& in) {
    return ds::layer_norm(in.x(), in.shape("shape"), in.tensor("weight"), in.tensor("bias"),
                          in.real("eps"));
  });
  table.add<Floats>("rms_norm", "input, shape, weight=None, eps=None", [](auto& in) {
    return ds::rms_norm(in.x(), in.shape("shape"), in.tensor("weight"), in.optional_real("eps"));
  });
}

ds::Interpolation interpolation_of(const Arguments& in) {
  return in.choice<ds::Interpolation>(
      "mode", {"nearest", "nearest-exact", "linear", "bilinear", "trilinear", "bicubic", "area"});
}

ds::InterpolateOptions interpolate_options(const Arguments& in) {
  const auto is_set = [&](const char* name) { return in.has(name) && in.flag(name); };
  ds::InterpolateOptions options{.mode = interpolation_of(in),
                                 .align_corners = is_set("align_corners"),
                                 .recompute_scale_factor = is_set("recompute_scale_factor"),
                                 .antialias = is_set("antialias")};

  if (in["size"].is_sequence()) {
    options.size = in.integers("size");
  } else if (in.has("size")) {
    options.size = in.integer("size");
  }
  if (in.has("scale_factor")) options.scale_factor = in.real("scale_factor");
  return options;
}

ds::GridSampleOptions grid_options(const Arguments& in) {
  return {
      .mode = interpolation_of(in),
      .padding_mode = in.choice<ds::GridPadding>("padding_mode", {"zeros", "border", "reflection"}),
      .align_corners = in.flag("align_corners")};
}

void add_resampling(Table& table) {
  for (const char* name : {"interpolate.nearest", "interpolate.nearest-exact", "interpolate.linear",
                           "interpolate.bilinear", "interpolate.bicubic", "interpolate.trilinear",
                           "interpolate.area"}) {
    table.add<Floats>(name,
                      "input, size=None, scale_factor=None, mode='nearest', align_corners=None, "
                      "recompute_scale_factor=None, antialias=False",
                      [](auto& in) { return ds::interpolate(in.x(), interpolate_options(in)); });
  }
  table.add<Floats>("grid_sample", "input, grid, mode, padding_mode, align_corners", [](auto& in) {
    return ds::grid_sample(in.x(), in.tensor("grid"), grid_options(in));
  });
  table.add<Floats>("affine_grid", "input, size, align_corners", [](auto& in) {
    return ds::affine_grid(in.x(), in.shape("size"), {.align_corners = in.flag("align_corners")});
  });
}

ds::EmbeddingBagOptions bag_options(const Arguments& in) {
  return {.mode = in.choice<ds::BagMode>("mode", {"sum", "mean", "max"}),
          .per_sample_weights = in["per_sample_weights"].tensor};
}

ds::AttentionOptions attention_options(const Arguments& in) {
  return {.attn_mask = in["attn_mask"].tensor,
          .dropout_p = in.real("dropout_p"),
          .is_causal = in.flag("is_causal"),
          .scale = in.optional_real("scale"),
          .enable_gqa = in.flag("enable_gqa")};
}

void add_weighted(Table& table) {
  table.add<Floats>("linear", "input, weight, bias=None", [](auto& in) {
    return ds::linear(in.x(), in.tensor("weight"), in.tensor("bias"));
  });
  table.add<Floats>(
      "embedding",
      "weight, index, padding_idx=None, max_norm=None, norm_type=2, scale_grad_by_freq=False, "
      "sparse=False",
      [](auto& in) {
        return ds::embedding(in.indices("index"), in.tensor("weight"),
                             in.optional_integer("padding_idx"));
      });
  table.add<Floats>(
      "embedding_bag",
      "weight, index, offsets=None, max_norm=None, norm_type=2, scale_grad_by_freq=False, "
      "mode='mean', sparse=False, per_sample_weights=None, include_last_offset=False, "
      "padding_idx=None",
      [](auto& in) {
        return ds::embedding_bag(in.indices("index"), in.tensor("weight"), in.indices("offsets"),
                                 bag_options(in));
      });
  table.add<Floats>("scaled_dot_product_attention",
                    "query, key, value, attn_mask=None, dropout_p=0, is_causal=False, scale=None, "
                    "enable_gqa=False",
                    [](auto& in) {
                      return ds::scaled_dot_product_attention(in.tensor("query"), in.tensor("key"),
                                                              in.tensor("value"),
                                                              attention_options(in));
                    });
}

}  // namespace

void add_layers(Table& table) {
  add_normalizations(table);
  add_resampling(table);
  add_weighted(table);
}

}  // namespace opinfo
