#pragma once

// Turns the float kernels that the later passes understand into heads and formulas.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <devsel/backend/cpu/fused/chain.hpp>
#include <devsel/backend/cpu/loops/map.hpp>
#include <devsel/freeze/trace.hpp>
#include <devsel/ops/convolution/cpu.hpp>
#include <devsel/ops/normalization/kernel/forward.hpp>

namespace devsel::detail::freezing {

/// Batch normalisation with stored statistics.
struct Standardize {
  template <std::same_as<float> T>
  T operator()(T x, T mean, T factor, T bias) const {
    return ((x - mean) * factor) + bias;
  }
};

class Recogniser {
 public:
  static void run(Trace& trace) {
    Recogniser recogniser{trace};
    for (Step& step : trace.steps) recogniser.recognise(step);
    for (std::optional<View>& output : trace.outputs) {
      if (output) output->buffer = recogniser.latest_[output->buffer];
    }
  }

 private:
  explicit Recogniser(Trace& trace)
      : trace_{trace}, uses_{trace.uses()}, latest_(trace.buffers.size()) {
    std::iota(latest_.begin(), latest_.end(), 0);
  }

  void recognise(Step& step) {
    Replayed& launch = *step.replayed;
    const BufferId target = launch.writes.front().buffer;
    const bool has_one_result =
        std::all_of(launch.writes.begin() + 1, launch.writes.end(),
                    [&](const View& view) { return uses_[view.buffer].is_unread(); });
    rename(launch);
    if (!has_one_result || !trace_.is_whole(launch.writes.front())) return;

    const KernelCopy& kernel = launch.kernel;
    if (const auto* convolution = kernel.as<Convolve<float>>()) {
      step.head = head_of(*convolution);
    } else if (const auto* gemm = kernel.as<Gemm<float>>()) {
      step.head = head_of(*gemm);
    } else if (const auto* norm = kernel.as<Normalize<WeightPerChannel, float>>()) {
      add_formula(step, *norm);
    } else {
      add_formula(step, launch);
    }
    if (!step.head && step.formulas.empty()) return;

    // With a new buffer for its result, an in-place op is like any other.
    step.replayed.reset();
    step.result() = latest_[target] = trace_.add_buffer(trace_.buffers[target].bytes);
  }

  void rename(Replayed& launch) const {
    std::vector<Move> moves;
    for (std::vector<View>* views : {&launch.reads, &launch.writes}) {
      for (View& view : *views) {
        const Buffer& old = trace_.buffers[std::exchange(view.buffer, latest_[view.buffer])];
        moves.push_back({old.address, old.bytes, trace_.buffers[view.buffer].address});
      }
    }
    launch.kernel.relocate(moves);
  }

  /// Keeps a head whose weight and bias are constants.
  std::optional<Head> with_bias(Head head, const float* bias) const {
    if (bias != nullptr) head.bias = trace_.view_at(bias, {head.filters});
    if (!trace_.is_constant(*head.weight) || (head.bias && !trace_.is_constant(*head.bias)))
      return std::nullopt;
    return head;
  }

  std::optional<Head> head_of(const Convolve<float>& kernel) const {
    const ConvolutionPlan& plan = kernel.plan;
    if (plan.input_size() == 0) return std::nullopt;

    const View in = trace_.view_at(
        kernel.in,
        {plan.batch, plan.in_channels, plan.windows.rows.inputs, plan.windows.columns.inputs});
    const View weight = trace_.view_at(kernel.weight, {plan.out_channels, plan.group_channels()},
                                       {plan.group_depth(), plan.taps()});
    std::optional<Head> head = with_bias(
        {in, plan.windows, plan.out_channels, plan.groups, weight, {}, 0, true}, kernel.bias);

    // Winograd's method would spread a weight that is not finite.
    return head && (plan.taps() == 1 ||
                    cpu::all_finite(trace_.values_of(weight), plan.weight_size()))
               ? head
               : std::nullopt;
  }

  std::optional<Head> head_of(const Gemm<float>& gemm) const {
    if (gemm.k == 0 || (gemm.batch > 1 && gemm.b.batch_stride != 0)) return std::nullopt;

    const View in =
        trace_.view_at(gemm.a.data, {gemm.batch, gemm.k, 1, gemm.m},
                       {gemm.a.batch_stride, gemm.a.column_stride, 0, gemm.a.row_stride});
    const View weight =
        trace_.view_at(gemm.b.data, {gemm.n, gemm.k}, {gemm.b.column_stride, gemm.b.row_stride});
    return with_bias({in,
                      {SlidingAxis::pointwise(1), SlidingAxis::pointwise(gemm.m)},
                      gemm.n,
                      1,
                      weight,
                      {},
                      0,
                      false},
                     gemm.bias);
  }

  void add_formula(Step& step, const Normalize<WeightPerChannel, float>& norm) {
    if (norm.needs_sums() || norm.groups.has_adjacent_runs) return;
    const auto per_channel = [&](const float* values) {
      return trace_.view_at(values, {norm.groups.count, 1});
    };
    const View weight = per_channel(norm.weight);
    const View variances = per_channel(norm.given.variances);
    if (!trace_.is_constant(weight) || !trace_.is_constant(variances)) return;

    std::vector<float> factors(static_cast<std::size_t>(norm.groups.count));
    for (std::size_t i = 0; i < factors.size(); ++i)
      factors[i] = static_cast<float>(trace_.values_of(weight)[i] /
                                      std::sqrt(trace_.values_of(variances)[i] + norm.eps));

    const Shape shape{norm.groups.outer, norm.groups.count, norm.groups.inner};

    step.formulas.push_back(
        {kernel_type<Map<Standardize, float>>(),
         float_loop_of(Map<Standardize, float>{}),
         {},
         {trace_.view_at(norm.in, shape), per_channel(norm.given.means),
          per_channel(trace_.address_of(trace_.add_floats(factors))), per_channel(norm.bias)},
         shape,
         0});
  }

  template <std::size_t Arity = cpu::max_link_arity>
  static void add_formula(Step& step, const Replayed& launch) {
    const ErasedKernel& kernel = launch.kernel.erased_form();
    if (kernel.loop.arity != Arity) {
      if constexpr (Arity > 1) add_formula<Arity - 1>(step, launch);
      return;
    }

    const auto& operands = launch.kernel.at<MapOperands<Arity>>(0);
    const auto is_float = [](const View& view) { return view.dtype == DType::float32; };
    Formula formula{kernel.type, kernel.loop, {}, {}, launch.writes.front().layout.shape, 0};
    const std::size_t functor_size = kernel.size - sizeof operands;
    if (!is_float(launch.writes.front()) || !std::ranges::all_of(launch.reads, is_float) ||
        functor_size > sizeof formula.functor)
      return;

    std::memcpy(&formula.functor, &launch.kernel.at<std::byte>(sizeof operands), functor_size);
    auto next = launch.reads.begin();
    for (const MapInput& input : operands.inputs)
      formula.sources.push_back(input.data != nullptr ? Formula::Source{*next++}
                                                      : Formula::Source{input.scalar<float>()});
    step.formulas.push_back(std::move(formula));
  }

  Trace& trace_;
  std::vector<Uses> uses_;
  std::vector<BufferId> latest_;  ///< What now holds the values of each traced buffer.
};

}  // namespace devsel::detail::freezing
