#pragma once

// On a GPU, joins a product with its bias and the activation that follows it.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include <devsel/backend/common/gemm.hpp>
#include <devsel/freeze/accepted.hpp>
#include <devsel/freeze/trace.hpp>
#include <devsel/ops/activation/kernel.hpp>
#include <devsel/ops/math/kernel.hpp>

namespace devsel::detail::freezing {

/// The structs of the kernels that it replaces follow it, for when cuBLASLt declines.
struct FusedProduct : GpuOnly {
  struct Original {
    ErasedKernel kernel;
    std::size_t position;
  };

  FusedGemm whole;
  void* unactivated;  ///< Where the product alone goes.
  Original product;
  Original activation;

  void run(const CudaTarget& target) const {
    if (attempt(whole, target)) return;
    if (whole.activation == Activation::none) return run_original(product, target);

    FusedGemm biased = whole;
    biased.activation = Activation::none;
    biased.out = unactivated;
    if (whole.bias == nullptr || !attempt(biased, target)) run_original(product, target);
    run_original(activation, target);
  }

 private:
  static bool attempt(FusedGemm gemm, const CudaTarget& target) {
    bool is_done = false;
    gemm.is_done = &is_done;
    cuda_launcher<FusedGemm>()(gemm, target);
    return is_done;
  }

  void run_original(Original original, const CudaTarget& target) const {
    original.kernel.arguments = reinterpret_cast<const std::byte*>(this) + original.position;
    original.kernel.run(original.kernel, &target);
  }
};

class GpuEpilogues {
 public:
  static void fuse(Trace& trace) {
    const std::vector<Uses> uses = trace.uses();
    std::vector<Step> steps;
    for (std::size_t i = 0; i < trace.steps.size(); ++i) {
      Step& step = steps.emplace_back(std::move(trace.steps[i]));
      std::optional<FusedGemm> gemm = product_in(step.replayed->kernel);
      if (!gemm) continue;

      const Step* next = i + 1 < trace.steps.size() ? &trace.steps[i + 1] : nullptr;
      if (next != nullptr && takes_whole(trace, uses, *step.replayed, *next->replayed))
        gemm->activation = activation_in(next->replayed->kernel);
      if (gemm->activation != Activation::none) {
        step.name += " + " + next->name;
        join(*step.replayed, *gemm, &*next->replayed);
        ++i;
      } else if (gemm->bias != nullptr) {
        join(*step.replayed, *gemm, nullptr);
      }
    }
    trace.steps = std::move(steps);
  }

 private:
  template <class AnyGemm>
  static std::optional<FusedGemm> untyped(const AnyGemm& gemm, DType operands, DType result) {
    if (gemm.batch != 1 || gemm.k == 0) return std::nullopt;
    const auto matrix = [](const auto& x) {
      return Matrices<void>{x.data, 0, x.row_stride, x.column_stride};
    };
    return FusedGemm{{},        operands, result,           gemm.m,
                     gemm.n,    gemm.k,   matrix(gemm.a),   matrix(gemm.b),
                     gemm.bias, gemm.out, Activation::none, nullptr};
  }

  static std::optional<FusedGemm> product_in(const KernelCopy& kernel) {
    if (const auto* gemm = kernel.as<Gemm<float>>())
      return untyped(*gemm, DType::float32, DType::float32);
    const auto* half = kernel.as<Accepted<HalfGemm>>();
    return half != nullptr ? untyped(half->request, half->request.operands, half->request.result)
                           : std::nullopt;
  }

  /// cuBLASLt's GELU is the one with tanh.
  static Activation activation_in(const KernelCopy& kernel) {
    if (kernel.as<Map<Relu, float>>() != nullptr) return Activation::relu;
    return kernel.as<Map<TanhGelu, float>>() != nullptr ? Activation::tanh_gelu : Activation::none;
  }

  /// Whether `next` maps all of the product's result, which nothing needs afterwards.
  static bool takes_whole(const Trace& trace, const std::vector<Uses>& uses,
                          const Replayed& product, const Replayed& next) {
    if (next.reads.size() != 1 || next.writes.size() != 1) return false;
    const View& sums = product.writes.front();
    const View& from = next.reads.front();
    const View& to = next.writes.front();
    const bool is_last_use = to.buffer == sums.buffer || (uses[sums.buffer].readers.size() == 1 &&
                                                          !uses[sums.buffer].is_output);
    return from.buffer == sums.buffer && is_last_use && trace.is_whole(sums) &&
           trace.is_whole(from) && trace.is_whole(to) && from.dtype == sums.dtype &&
           to.dtype == sums.dtype && to.layout.numel() == sums.layout.numel() &&
           std::ranges::count(product.reads, to.buffer, &View::buffer) == 0;
  }

  static void join(Replayed& product, const FusedGemm& gemm, const Replayed* activation) {
    FusedProduct fused{{}, gemm, gemm.out, {}, {}};
    if (activation != nullptr) fused.whole.out = activation->kernel.at<MapOperands<1>>(0).out;

    const FusedGemm& whole = fused.whole;
    KernelCopy kernel = KernelCopy::of(
        fused, {whole.a.data, whole.b.data, whole.bias, whole.out, fused.unactivated},
        [](const FusedProduct& self, const CudaTarget& on) { self.run(on); });
    fused.product = {product.kernel.erased_form(), kernel.append(product.kernel)};
    if (activation != nullptr) {
      fused.activation = {activation->kernel.erased_form(), kernel.append(activation->kernel)};
      product.writes.insert(product.writes.begin(), activation->writes.front());
    }
    kernel.write(0, fused);
    product.kernel = std::move(kernel);
  }
};

}  // namespace devsel::detail::freezing
