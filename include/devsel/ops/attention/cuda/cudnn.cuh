#pragma once

// cuDNN's fused attention, which it has had as one operation since version 9.13.

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <devsel/backend/cuda/libraries/cudnn_descriptor.cuh>
#include <devsel/backend/cuda/libraries/optional_library.cuh>
#include <devsel/ops/attention/kernel.hpp>

namespace devsel::detail::gpu {

/// A plan for operands of one layout.
class CudnnAttention {
 public:
  using Api = CudnnApi;
  using Attribute = Api::Attribute;
  using Type = Api::Type;

  /// The limits that cuDNN documents for every GPU that it has these kernels for.
  static bool fits(const HalfAttend& call) {
    const auto is_regular = [](const HalfAttend::Operand& x) {
      const auto is_aligned = [](std::int64_t stride) { return stride > 0 && stride % 8 == 0; };
      return x.sizes[3] % 8 == 0 && x.sizes[3] <= 128 && x.strides[3] == 1 &&
             std::all_of(x.strides, x.strides + 3, is_aligned) &&
             x.sizes[0] * x.strides[0] <= INT_MAX &&
             reinterpret_cast<std::uintptr_t>(x.data) % alignment == 0;
    };
    return is_regular(call.query) && is_regular(call.key) && is_regular(call.value) &&
           is_regular(output_of(call)) && call.key.sizes[2] > 1 &&
           larger(call.query.sizes[0], call.query.sizes[1]) <= 65'535;
  }

  CudnnAttention(const Api& api, const HalfAttend& call)
      : api_{api},
        operation_{api, Api::Kind::attention},
        graph_{api, Api::Kind::graph},
        heuristics_{api, Api::Kind::heuristics} {
    const Api::DataType type = Api::data_type(call.dtype);
    add_tensor(Attribute::attention_query, call.query, type);
    add_tensor(Attribute::attention_key, call.key, type);
    add_tensor(Attribute::attention_value, call.value, type);
    add_tensor(Attribute::attention_output, output_of(call), type);
    add_tensor(Attribute::attention_scale, {nullptr, {1, 1, 1, 1}, {1, 1, 1, 1}},
               Api::DataType::float32);
    operation_.finalize();
  }

  bool is_described() const { return static_cast<bool>(operation_); }

  /// Takes the first engine of the heuristics that cuDNN can build.
  bool plan(void* handle) {
    graph_.set(Attribute::graph_handle, Type::handle, handle)
        .set(Attribute::graph_operations, operation_)
        .finalize();
    heuristics_.set(Attribute::heuristics_graph, graph_)
        .set(Attribute::heuristics_mode, Type::heuristics_mode, Api::usual_heuristics)
        .finalize();

    std::array<void*, 8> places{};
    for (void*& place : places) place = configs_.emplace_back(api_, Api::Kind::engine_config).get();
    if (std::ranges::count(places, nullptr) > 0) return false;

    const std::int64_t count = heuristics_.read(Attribute::heuristics_results, Type::descriptor,
                                                places.data(), std::ssize(places));
    for (std::int64_t i = 0; i < smaller(count, std::ssize(places)); ++i) {
      plan_.emplace(api_, Api::Kind::plan)
          .set(Attribute::plan_handle, Type::handle, handle)
          .set(Attribute::plan_engine_config, configs_.begin()[i])
          .finalize();
      if (plan_->read(Attribute::plan_workspace_bytes, Type::int64, &workspace_bytes, 1) == 1)
        return true;
    }
    return false;
  }

  /// It points to the call's scale.
  CudnnDescriptor arguments(const HalfAttend& call, void* workspace) const {
    const std::int64_t ids[] = {1, 2, 3, 4, 5};
    const void* const pointers[] = {call.query.data, call.key.data, call.value.data, call.out,
                                    &call.scale};
    CudnnDescriptor pack{api_, Api::Kind::arguments};
    pack.set(Attribute::argument_ids, Type::int64, ids, std::ssize(ids))
        .set(Attribute::argument_pointers, Type::pointer, pointers, std::ssize(pointers))
        .set(Attribute::argument_workspace, Type::pointer, workspace)
        .finalize();
    return pack;
  }

  bool run(void* handle, const HalfAttend& call, void* workspace) const {
    const CudnnDescriptor pack = arguments(call, workspace);
    const std::lock_guard lock{running_};
    return pack && plan_ && api_.execute(handle, plan_->get(), pack.get()) == Api::Status::success;
  }

  std::int64_t workspace_bytes = 0;

 private:
  static constexpr std::int64_t alignment = 16;

  static HalfAttend::Operand output_of(const HalfAttend& call) {
    const auto [batch, heads, length, depth] = call.query.sizes;
    const std::int64_t width = call.value.sizes[3];
    return {call.out,
            {batch, heads, length, width},
            {heads * length * width, length * width, width, 1}};
  }

  /// Their ids count from 1.
  void add_tensor(Attribute role, const HalfAttend::Operand& x, Api::DataType type) {
    const bool is_on_host = role == Attribute::attention_scale;
    CudnnDescriptor& tensor = tensors_.emplace_back(api_, Api::Kind::tensor);
    tensor.set(Attribute::tensor_id, Type::int64, static_cast<std::int64_t>(tensors_.size()))
        .set(Attribute::tensor_type, Type::data_type, type)
        .set(Attribute::tensor_sizes, Type::int64, x.sizes, 4)
        .set(Attribute::tensor_strides, Type::int64, x.strides, 4)
        .set(Attribute::tensor_alignment, Type::int64,
             is_on_host ? std::int64_t{sizeof(float)} : alignment)
        .set(Attribute::tensor_is_by_value, Type::boolean, is_on_host)
        .finalize();
    operation_.set(role, tensor);
  }

  const Api& api_;
  std::vector<CudnnDescriptor> tensors_;
  CudnnDescriptor operation_;
  CudnnDescriptor graph_;
  CudnnDescriptor heuristics_;
  std::vector<CudnnDescriptor> configs_;
  std::optional<CudnnDescriptor> plan_;
  mutable std::mutex running_;
};

/// cuDNN compiles a kernel for each layout, in about a second. So only the first few layouts get a
/// plan, unless their model is frozen. None is ever dropped, since a CUDA graph may run its kernel.
class AttentionPlans {
 public:
  /// Null if there is none.
  const CudnnAttention* find(const CudnnApi& api, void* handle, const HalfAttend& call,
                             int device) {
    std::vector<std::int64_t> key{device, static_cast<int>(call.dtype)};
    for (const HalfAttend::Operand* x : {&call.query, &call.key, &call.value}) {
      key.insert(key.end(), x->sizes, x->sizes + 4);
      key.insert(key.end(), x->strides, x->strides + 4);
    }

    const std::lock_guard lock{mutex_};
    if (const auto found = plans_.find(key); found != plans_.end()) return found->second.get();
    if (plans_.size() >= (call.is_frozen ? 1024U : 16U)) return nullptr;

    auto made = std::make_unique<CudnnAttention>(api, call);
    return (plans_[key] = made->plan(handle) ? std::move(made) : nullptr).get();
  }

 private:
  std::mutex mutex_;
  std::map<std::vector<std::int64_t>, std::unique_ptr<CudnnAttention>> plans_;
};

/// Returns false if cuDNN cannot do it.
inline bool try_cudnn(const HalfAttend& call, const CudaTarget& target) {
  if (!CudnnAttention::fits(call) || major_version(target.gpu.index()) < 8) return false;

  static auto* const plans = new AttentionPlans;
  auto& library = OptionalLibrary<CudnnApi>::instance();
  return library.attempt(target, [&](void* handle) {
    if (library.api().set_stream(handle, stream_of(target).handle) != CudnnApi::Status::success)
      return false;

    const CudnnAttention* attention = plans->find(library.api(), handle, call, target.gpu.index());
    return attention != nullptr &&
           attention->run(handle, call,
                          Scratch<std::byte>{attention->workspace_bytes, target}.data());
  });
}

}  // namespace devsel::detail::gpu
