#pragma once

// A product with its bias and activation, through cuBLASLt.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>

#include <devsel/backend/common/gemm.hpp>
#include <devsel/backend/cuda/libraries/cublas.cuh>
#include <devsel/backend/cuda/libraries/cublas_lt_api.cuh>
#include <devsel/backend/cuda/libraries/optional_library.cuh>
#include <devsel/backend/cuda/libraries/owned.cuh>

namespace devsel::detail::gpu {

/// The descriptors of one call.
class EpilogueProduct {
 public:
  using Api = CublasLtApi;

  /// What every pointer must be aligned to.
  static constexpr std::uint32_t alignment = 16;

  EpilogueProduct(const Api& api, const BlasProduct<void>& p, const void* bias,
                  Activation activation)
      : api_{api},
        p_{p},
        product_{created(api.destroy_product, api.create_product,
                         p.may_use_tf32 && p.operands == DType::float32
                             ? Api::compute_in_tf32
                             : CublasApi::compute_in_float,
                         Api::DataType::float32)},
        a_{layout(p.operands, p.m, p.k, p.a.transposed, p.a.pitch)},
        b_{layout(p.operands, p.k, p.n, p.b.transposed, p.b.pitch)},
        out_{layout(p.result, p.m, p.n, false, p.m)} {
    is_valid = product_ && a_ && b_ && out_ &&
               set(Api::Attribute::transpose_a, std::int32_t{p.a.transposed}) &&
               set(Api::Attribute::transpose_b, std::int32_t{p.b.transposed}) &&
               set(Api::Attribute::epilogue, epilogue(bias != nullptr, activation)) &&
               set(Api::Attribute::bias, bias);
  }

  /// Null if it could not be described.
  Owned<Api::Status> preference(std::uint64_t workspace_bytes) const {
    using Preference = Api::Preference;
    Owned<Api::Status> made = created(api_.destroy_preference, api_.create_preference);
    const auto prefer = [&](Preference which, auto value) {
      if (made &&
          api_.set_preference(made.get(), which, &value, sizeof value) != Api::Status::success)
        made = nullptr;
    };
    prefer(Preference::workspace_bytes, workspace_bytes);
    prefer(Preference::reductions, Api::reduce_in_compute_type);
    for (const Preference which : {Preference::alignment_a, Preference::alignment_b,
                                   Preference::alignment_c, Preference::alignment_d})
      prefer(which, alignment);
    return made;
  }

  std::optional<Api::Suggestion> choose(void* handle, std::uint64_t workspace_bytes) const {
    const Owned<Api::Status> wishes = preference(workspace_bytes);
    Api::Suggestion best{};
    int count = 0;
    if (!wishes ||
        api_.suggest(handle, product_.get(), a_.get(), b_.get(), out_.get(), out_.get(),
                     wishes.get(), 1, &best, &count) != Api::Status::success ||
        count == 0 || best.status != Api::Status::success)
      return std::nullopt;
    return best;
  }

  bool run(void* handle, const Api::Suggestion& choice, const CudaTarget& target,
           float alpha = 1) const {
    const float beta = 0;
    const Scratch<std::byte> workspace{static_cast<std::int64_t>(choice.workspace_bytes), target};
    return api_.multiply(handle, product_.get(), &alpha, p_.a.data, a_.get(), p_.b.data, b_.get(),
                         &beta, p_.c, out_.get(), p_.c, out_.get(), &choice.algorithm,
                         workspace.data(), choice.workspace_bytes,
                         stream_of(target).handle) == Api::Status::success;
  }

  /// cuBLASLt does not say what its ReLU makes of NaN, so this tries it, and waits for the answer.
  bool keeps_nan(void* handle, const Api::Suggestion& choice, const CudaTarget& target) const {
    if (target.capturing != nullptr ||
        !run(handle, choice, target, std::numeric_limits<float>::quiet_NaN()))
      return false;

    std::uint32_t bits = 0;
    Backend& backend = target.gpu.backend();
    backend.copy({&bits, Device{}, p_.c, target.gpu.device(), element_size(p_.result)},
                 stream_of(target));
    backend.synchronize(stream_of(target));
    return bits << 1 != 0 && bits != 0x8000;  // Nothing else but a zero can come of it.
  }

  bool is_valid = false;

 private:
  static std::uint32_t epilogue(bool has_bias, Activation activation) {
    const std::uint32_t bias = has_bias ? Api::Epilogue::bias : 0;
    if (activation == Activation::none) return has_bias ? bias : Api::Epilogue::none;
    return bias | (activation == Activation::relu ? Api::Epilogue::relu : Api::Epilogue::gelu);
  }

  Owned<Api::Status> layout(DType dtype, int rows, int columns, bool is_transposed,
                            int pitch) const {
    return created(api_.destroy_layout, api_.create_layout, CublasApi::data_type(dtype),
                   static_cast<std::uint64_t>(is_transposed ? columns : rows),
                   static_cast<std::uint64_t>(is_transposed ? rows : columns), pitch);
  }

  template <class Value>
  bool set(Api::Attribute which, Value value) const {
    return api_.set_product(product_.get(), which, static_cast<const void*>(&value),
                            sizeof value) == Api::Status::success;
  }

  const Api& api_;
  BlasProduct<void> p_;
  Owned<Api::Status> product_;
  Owned<Api::Status> a_;
  Owned<Api::Status> b_;
  Owned<Api::Status> out_;
};

/// Returns false if cuBLASLt cannot do it.
inline bool multiply_with_epilogue(const BlasProduct<void>& p, const void* bias,
                                   Activation activation, const CudaTarget& target) {
  for (const void* data : {p.a.data, p.b.data, bias, static_cast<const void*>(p.c)}) {
    if (reinterpret_cast<std::uintptr_t>(data) % EpilogueProduct::alignment != 0) return false;
  }

  using Key = std::array<int, 13>;
  static auto* const choices = new ChoiceCache<Key, std::optional<CublasLtApi::Suggestion>>;
  const int device = target.gpu.index();
  const Key key{device,
                p.m,
                p.n,
                p.k,
                p.a.transposed,
                p.a.pitch,
                p.b.transposed,
                p.b.pitch,
                static_cast<int>(p.operands),
                static_cast<int>(p.result),
                p.may_use_tf32,
                bias != nullptr,
                static_cast<int>(activation)};

  auto& library = OptionalLibrary<CublasLtApi>::instance();
  return library.attempt(target, [&](void* handle) {
    const EpilogueProduct product{library.api(), p, bias, activation};
    if (!product.is_valid) return false;

    const auto choice = choices->get(key, [&] {
      const auto best = product.choose(handle, recommended_workspace(device));
      return best && (activation != Activation::relu || product.keeps_nan(handle, *best, target))
                 ? best
                 : std::nullopt;
    });
    return choice && product.run(handle, *choice, target);
  });
}

}  // namespace devsel::detail::gpu
