#pragma once

// Finds attention where a model computes softmax(mask(scale * q x k)) x v with ops of its own. The
// mask is an addition, or a fill with -infinity.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/cpu/loops/map.hpp>
#include <devsel/freeze/passes/producers.hpp>
#include <devsel/ops/arithmetic/kernel.hpp>
#include <devsel/ops/attention/cpu/forward.hpp>
#include <devsel/ops/comparison/kernel.hpp>
#include <devsel/ops/softmax/kernel.hpp>
#include <devsel/tensor/untyped/views.hpp>

namespace devsel::detail::freezing {

class SpelledAttention {
 public:
  static void replace(Trace& trace) {
    const SpelledAttention attention{trace};
    for (Step& step : trace.steps) {
      const auto* product = step.replayed ? step.replayed->kernel.as<Gemm<float>>() : nullptr;
      if (product == nullptr) continue;
      if (std::optional<Replayed> fused = attention.ending_in(*product, *step.replayed))
        step = {"scaled_dot_product_attention", std::move(fused)};
    }
  }

 private:
  using Source = Formula::Source;

  explicit SpelledAttention(Trace& trace) : trace_{trace}, producers_{trace} {}

  /// What happens to the scores before the softmax.
  struct Adjustments {
    View scores;
    float scale = 1;
    std::optional<View> bias = {};  ///< Expanded to the shape of the scores.
    Step* fill = nullptr;           ///< A `where` that hides some of them.
  };

  bool is_passed_on(const Source& source, std::int64_t count) const {
    return producers_.is_all_of(source, count) && producers_.step_for(source) != nullptr &&
           producers_.has_one_reader(std::get<View>(source).buffer);
  }

  static bool hides_scores(const KernelCopy& where) {
    return std::ranges::any_of(std::span{where.as<Map<Where, float>>()->operands.inputs}.subspan(1),
                               [](const MapInput& input) {
                                 return input.data == nullptr &&
                                        input.scalar<float>() == -math::infinity<float>;
                               });
  }

  Adjustments adjustments_before(const View& weights) const {
    const std::int64_t count = weights.layout.numel();
    Adjustments found{weights};
    if (!is_passed_on(weights, count)) return found;

    Step* last = producers_.step_for(weights);
    if (const Formula* sum = producers_.formula<Add>(weights)) {
      const View* bias = std::get_if<View>(&sum->sources[1]);
      if (bias == nullptr || !is_passed_on(sum->sources[0], count)) return found;
      found = {std::get<View>(sum->sources[0]), 1,
               View{bias->buffer, expanded(bias->layout, sum->shape, bias->dtype)}};
    } else if (producers_.kernel<Map<Where, float>>(weights) != nullptr) {
      const std::vector<View>& reads = last->replayed->reads;
      if (reads.size() != 2 || reads[0].dtype != DType::boolean ||
          !hides_scores(last->replayed->kernel) || !is_passed_on(reads[1], count))
        return found;
      found = {reads[1], 1,
               View{0, expanded(Layout::contiguous(reads[0].layout.shape),
                                last->replayed->writes[0].layout.shape, DType::float32)},
               last};
    }

    const Formula* product = producers_.formula<Mul>(found.scores);
    const Formula* scaling = product != nullptr ? product : producers_.formula<Div>(found.scores);
    const float* factor = scaling != nullptr ? std::get_if<float>(&scaling->sources[1]) : nullptr;
    if (factor == nullptr || !is_passed_on(scaling->sources[0], count)) return found;
    found.scale = product != nullptr ? *factor : 1 / *factor;
    found.scores = std::get<View>(scaling->sources[0]);
    return found;
  }

  /// Makes the `where` give 0 in place of each score, and so give a bias of its mask's shape.
  BufferId turn_into_bias(Replayed& where) const {
    const View mask = where.reads.front();
    const Shape& shape = mask.layout.shape;
    const View bias{trace_.add_buffer(static_cast<std::size_t>(shape.numel()) * sizeof(float)),
                    Layout::contiguous(shape)};

    Map<Where, float> map = *where.kernel.as<Map<Where, float>>();
    map.operands.out = trace_.address_of(bias);
    map.operands.walk = Walk<4>::over(shape, {&bias.layout, &mask.layout, nullptr, nullptr});
    map.operands.inputs[map.operands.inputs[1].data != nullptr ? 1 : 2] = {};
    where.kernel.write(0, map);
    where.reads = {mask};
    where.writes = {bias};
    return bias.buffer;
  }

  std::optional<Replayed> ending_in(const Gemm<float>& mix, const Replayed& launch) const {
    const Shape shape{mix.batch, mix.m, mix.k};
    const View weights = trace_.view_at(
        mix.a.data, shape, {mix.a.batch_stride, mix.a.row_stride, mix.a.column_stride});
    if (mix.bias != nullptr || mix.k == 0 || !is_passed_on(weights, shape.numel()))
      return std::nullopt;
    const auto* softmax = producers_.kernel<Softmax<float>>(weights);
    if (softmax == nullptr || softmax->logarithm || softmax->length != mix.k) return std::nullopt;

    Adjustments found = adjustments_before(trace_.view_at(softmax->in, shape));
    const auto* match = producers_.kernel<Gemm<float>>(found.scores);
    if (match == nullptr || match->bias != nullptr || match->k == 0 ||
        Shape{match->batch, match->m, match->n} != shape || !math::is_finite(found.scale))
      return std::nullopt;

    const Shape all = found.bias ? found.bias->layout.shape : shape;
    if (all.dim() < 2 || all[-1] != mix.k || all[-2] != mix.m) return std::nullopt;
    if (found.fill != nullptr) found.bias->buffer = turn_into_bias(*found.fill->replayed);

    std::vector<View> reads = producers_.step_for(found.scores)->replayed->reads;
    reads.push_back(launch.reads.at(1));
    if (found.bias) reads.push_back(*found.bias);
    const Attend<float> kernel = attend(*match, mix, found, all);
    const AttentionHead<float>& head = kernel.first;
    return Replayed{KernelCopy::of(kernel, {kernel.out, head.query.data, head.key.data,
                                            head.value.data, head.bias.data}),
                    reads, launch.writes};
  }

  Attend<float> attend(const Gemm<float>& match, const Gemm<float>& mix, const Adjustments& found,
                       const Shape& scores) const {
    Shape batch;
    for (int d = 0; d + 2 < scores.dim(); ++d) batch.push_back(scores[d]);
    const auto spaced = [&](std::int64_t stride) {
      Layout layout = Layout::contiguous(batch);
      for (std::int64_t& each : layout.strides) each *= stride;
      return layout;
    };

    AttentionHead<float> head{
        .query = {match.a.data, match.m, match.k, match.a.row_stride, match.a.column_stride},
        .key = {match.b.data, match.n, match.k, match.b.column_stride, match.b.row_stride},
        .value = {mix.b.data, mix.k, mix.n, mix.b.row_stride, mix.b.column_stride},
        .bias = {},
        .visible = {},
        .is_causal = false,
        .scale = found.scale,
        .dropout = {}};
    Layout places[] = {spaced(match.a.batch_stride),
                       spaced(match.b.batch_stride),
                       spaced(mix.b.batch_stride),
                       spaced(0),
                       spaced(0),
                       spaced(1)};
    if (found.bias) {
      const Shape& strides = found.bias->layout.strides;
      head.bias = {trace_.address_of(*found.bias), mix.m, mix.k, strides[-2], strides[-1]};
      std::copy_n(strides.begin(), batch.dim(), places[HeadPlace::mask].strides.begin());
    }

    const Layout* layouts[HeadPlace::count] = {};
    for (std::size_t i = 0; i < std::size(places); ++i) layouts[i] = &places[i];
    return {mix.out, nullptr, head, HeadWalk::over(batch, layouts)};
  }

  Trace& trace_;
  Producers producers_;
};

}  // namespace devsel::detail::freezing
