#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <vector>

#include <devsel/backend/cuda/libraries/cudnn_api.cuh>
#include <devsel/backend/cuda/libraries/optional_library.cuh>
#include <devsel/backend/cuda/libraries/owned.cuh>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail::gpu {

/// A convolution, described to cuDNN.
class CudnnConvolution {
 public:
  using Api = CudnnApi;
  using Pass = AnyConvolution::Pass;

  struct Choice {
    int algorithm;
    std::size_t workspace_bytes;
  };

  /// All that a choice depends on, but the GPU.
  using Key = std::array<std::int64_t, 19>;

  /// cuDNN counts in int.
  static bool fits(const ConvolutionPlan& plan) {
    const auto is_small = [](const SlidingAxis& axis) {
      return std::max({axis.inputs + (2 * axis.padding), axis.reach(), axis.stride,
                       axis.dilation}) <= INT_MAX &&
             axis.padding >= 0;
    };
    return std::min({plan.batch, plan.input_size(), plan.output_size()}) > 0 &&
           is_small(plan.windows.rows) && is_small(plan.windows.columns) &&
           std::max({plan.batch * plan.input_size(), plan.batch * plan.output_size(),
                     plan.weight_size()}) <= INT_MAX;
  }

  CudnnConvolution(const Api& api, const AnyConvolution& call, bool may_use_tf32)
      : api_{api},
        call_{call},
        math_{math_for(call.dtype, may_use_tf32)},
        in_{created(api.destroy_tensor, api.create_tensor)},
        out_{created(api.destroy_tensor, api.create_tensor)},
        filter_{created(api.destroy_filter, api.create_filter)},
        convolution_{created(api.destroy_convolution, api.create_convolution)} {}

  /// False if cuDNN refuses it, or finds another size for its output, as with uneven padding.
  bool describe() const {
    if (!in_ || !out_ || !filter_ || !convolution_) return false;

    const ConvolutionPlan& plan = call_.plan;
    const auto& [rows, columns] = plan.windows;
    const auto n = [](std::int64_t size) { return static_cast<int>(size); };
    const Api::DataType type = Api::data_type(call_.dtype);
    const Api::DataType sums = call_.dtype == DType::float64 ? type : Api::DataType::float32;

    std::array<int, 4> size{};
    const Api::Status outcomes[] = {
        api_.set_tensor(in_.get(), Api::channels_first, type, n(plan.batch), n(plan.in_channels),
                        n(rows.inputs), n(columns.inputs)),
        api_.set_tensor(out_.get(), Api::channels_first, type, n(plan.batch), n(plan.out_channels),
                        n(rows.outputs), n(columns.outputs)),
        api_.set_filter(filter_.get(), type, Api::channels_first, n(plan.out_channels),
                        n(plan.group_channels()), n(rows.kernel), n(columns.kernel)),
        api_.set_convolution(convolution_.get(), n(rows.padding), n(columns.padding),
                             n(rows.stride), n(columns.stride), n(rows.dilation),
                             n(columns.dilation), Api::cross_correlation, sums),
        api_.set_groups(convolution_.get(), n(plan.groups)),
        api_.set_math(convolution_.get(), math_),
        api_.output_size(convolution_.get(), in_.get(), filter_.get(), size.data(), &size[1],
                         &size[2], &size[3])};
    return std::ranges::count(outcomes, Api::Status::success) == std::ssize(outcomes) &&
           size ==
               std::array{n(plan.batch), n(plan.out_channels), n(rows.outputs), n(columns.outputs)};
  }

  Key key() const {
    const ConvolutionPlan& plan = call_.plan;
    const auto& [h, w] = plan.windows;
    return {static_cast<int>(call_.pass),
            static_cast<int>(call_.dtype),
            static_cast<int>(math_),
            plan.batch,
            plan.in_channels,
            plan.out_channels,
            plan.groups,
            h.inputs,
            h.outputs,
            h.kernel,
            h.stride,
            h.padding,
            h.dilation,
            w.inputs,
            w.outputs,
            w.kernel,
            w.stride,
            w.padding,
            w.dilation};
  }

  /// The algorithms to try, best first.
  std::vector<Choice> choose(void* handle) const {
    const auto [pass, first, second, result] = operands();
    Api::Suggestion suggestions[16] = {};
    int count = 0;
    if (pass.suggest(handle, first.like, second.like, convolution_.get(), result,
                     std::size(suggestions), &count, suggestions) != Api::Status::success)
      return {};

    std::vector<Choice> choices;
    for (int i = 0; i < count; ++i) {
      const Api::Suggestion& each = suggestions[i];
      Choice choice{each.algorithm, 0};
      // Its own figure may be for another math type than ours.
      if (each.status == Api::Status::success && each.determinism == Api::deterministic &&
          sums_plainly(each.algorithm) &&
          pass.workspace_bytes(handle, first.like, second.like, convolution_.get(), result,
                               each.algorithm, &choice.workspace_bytes) == Api::Status::success &&
          choice.workspace_bytes <= most_workspace())
        choices.push_back(choice);
    }
    return choices;
  }

  /// If the call has a bias, the output must hold that already.
  bool run(void* handle, const Choice& choice, void* workspace) const {
    const auto [pass, first, second, result] = operands();
    const auto with_scalars = [&]<class Scalar>(Scalar alpha) {
      const Scalar beta = call_.bias != nullptr ? 1 : 0;
      return pass.run(handle, &alpha, first.like, first.data, second.like, second.data,
                      convolution_.get(), choice.algorithm, workspace, choice.workspace_bytes,
                      &beta, result, call_.out);
    };
    return (call_.dtype == DType::float64 ? with_scalars(1.0) : with_scalars(1.0F)) ==
           Api::Status::success;
  }

 private:
  struct Operand {
    void* like;
    const void* data;
  };

  struct Operands {
    const Api::Pass& pass;
    Operand first;
    Operand second;
    void* result;
  };

  static Api::Math math_for(DType dtype, bool may_use_tf32) {
    if (is_half_precision(dtype)) return Api::Math::tensor_cores;
    return dtype == DType::float32 && !may_use_tf32 ? Api::Math::no_tensor_cores : Api::Math::usual;
  }

  Operands operands() const {
    if (call_.pass == Pass::forward)
      return {api_.forward, {in_.get(), call_.first}, {filter_.get(), call_.second}, out_.get()};
    const Operand grad{out_.get(), call_.first};
    if (call_.pass == Pass::input_gradient)
      return {api_.input_gradient, {filter_.get(), call_.second}, grad, in_.get()};
    return {api_.weight_gradient, {in_.get(), call_.second}, grad, filter_.get()};
  }

  /// The others transform the images, which lets one pixel's NaN or rounding error spread to
  /// windows that do not hold it.
  bool sums_plainly(int algorithm) const {
    return call_.pass == Pass::forward ? algorithm <= Api::last_plain_forward
                                       : algorithm == Api::plain_gradient;
  }

  /// Room to change the layout of every operand, but not to unfold a large batch.
  std::size_t most_workspace() const {
    const ConvolutionPlan& plan = call_.plan;
    const auto elements = static_cast<std::size_t>(
        (plan.batch * (plan.input_size() + plan.output_size())) + plan.weight_size());
    return (256 * mib) + (2 * elements * element_size(call_.dtype));
  }

  const Api& api_;
  const AnyConvolution& call_;
  Api::Math math_;
  Owned<Api::Status> in_;
  Owned<Api::Status> out_;
  Owned<Api::Status> filter_;
  Owned<Api::Status> convolution_;
};

/// Returns false if cuDNN cannot do it. `prepare_output()` writes any bias.
template <class Prepare>
bool try_cudnn(const AnyConvolution& call, bool may_use_tf32, const CudaTarget& target,
               Prepare prepare_output) {
  const auto is_aligned = [](const void* data) {
    return reinterpret_cast<std::uintptr_t>(data) % 16 == 0;
  };
  if (!CudnnConvolution::fits(call.plan) || !is_aligned(call.out) || !is_aligned(call.first) ||
      !is_aligned(call.second))
    return false;

  using Choices = std::vector<CudnnConvolution::Choice>;
  static auto* const cache = new ChoiceCache<std::pair<int, CudnnConvolution::Key>, Choices>;

  auto& library = OptionalLibrary<CudnnApi>::instance();
  return library.attempt(target, [&](void* handle) {
    const CudnnConvolution convolution{library.api(), call, may_use_tf32};
    if (!convolution.describe() ||
        library.api().set_stream(handle, stream_of(target).handle) != CudnnApi::Status::success)
      return false;

    const Choices choices = cache->get({target.gpu.index(), convolution.key()},
                                       [&] { return convolution.choose(handle); });
    return std::ranges::any_of(choices, [&](const CudnnConvolution::Choice& choice) {
      const Scratch<std::byte> workspace{static_cast<std::int64_t>(choice.workspace_bytes), target};
      prepare_output();
      return convolution.run(handle, choice, workspace.data());
    });
  });
}

}  // namespace devsel::detail::gpu
