// cuDNN's graph API, for a graph of one attention.

#include <algorithm>
#include <cstring>

#include "cudnn/graph_object.hpp"

using namespace devsel::sim;

namespace {

struct AttributeRule {
  cudnnBackendAttributeName_t name;
  cudnnBackendDescriptorType_t owner;
  cudnnBackendAttributeType_t type;
};

constexpr AttributeRule attribute_rules[] = {
    {CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_TYPE_INT64},
    {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_TYPE_INT64},
    {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_TYPE_INT64},
    {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_TYPE_INT64},
    {CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_TYPE_DATA_TYPE},
    {CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_TYPE_BOOLEAN},
    {CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC, CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR,
     CUDNN_TYPE_BACKEND_DESCRIPTOR},
    {CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC, CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR,
     CUDNN_TYPE_BACKEND_DESCRIPTOR},
    {CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC, CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR,
     CUDNN_TYPE_BACKEND_DESCRIPTOR},
    {CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC, CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR,
     CUDNN_TYPE_BACKEND_DESCRIPTOR},
    {CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC, CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR,
     CUDNN_TYPE_BACKEND_DESCRIPTOR},
    {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, CUDNN_TYPE_HANDLE},
    {CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
     CUDNN_TYPE_BACKEND_DESCRIPTOR},
    {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, CUDNN_TYPE_HEUR_MODE},
    {CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
     CUDNN_TYPE_BACKEND_DESCRIPTOR},
    {CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, CUDNN_TYPE_HANDLE},
    {CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
     CUDNN_TYPE_BACKEND_DESCRIPTOR},
    {CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, CUDNN_TYPE_INT64},
    {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
     CUDNN_TYPE_VOID_PTR},
    {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, CUDNN_TYPE_VOID_PTR},
};

std::size_t size_of(cudnnBackendAttributeType_t type) {
  if (type == CUDNN_TYPE_BOOLEAN) return sizeof(bool);
  return type == CUDNN_TYPE_DATA_TYPE || type == CUDNN_TYPE_HEUR_MODE ? sizeof(int)
                                                                      : sizeof(std::int64_t);
}

const GraphObject& operation_in(const GraphObject& owner, cudnnBackendAttributeName_t graph) {
  return owner.linked(graph, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
      .linked(CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR);
}

const GraphObject& config_of(const GraphObject& plan) {
  return plan.linked(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
}

/// Of the two engines that the heuristics give, the first cannot be built.
std::int64_t suggest_engines(const GraphObject& heuristics, std::int64_t wanted,
                             void* const* configs) {
  const std::int64_t count =
      has_attention_engine(operation_in(heuristics, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH))
          ? std::min<std::int64_t>(wanted, 2)
          : 0;
  for (std::int64_t i = 0; i < count; ++i) {
    GraphObject& config = Live<GraphObject>::at(configs[i]);
    require_good(config.kind == CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    config.attributes = {
        {CUDNN_ATTR_ENGINE_GLOBAL_INDEX, {i}},
        {CUDNN_ATTR_ENGINE_OPERATION_GRAPH, heuristics.all(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH)}};
    config.is_final = true;
  }
  return count;
}

}  // namespace

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t kind,
                                           cudnnBackendDescriptor_t* descriptor) {
  return cudnn_call(__func__, [&] { *descriptor = Live<GraphObject>::create({kind}); });
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  return cudnn_call(__func__, [&] { Live<GraphObject>::destroy(descriptor); });
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, std::int64_t count,
                                       const void* values) {
  return cudnn_call(__func__, [&] {
    GraphObject& object = Live<GraphObject>::at(descriptor);
    const auto* rule = std::ranges::find(attribute_rules, name, &AttributeRule::name);
    require_good(!object.is_final && rule != std::end(attribute_rules) &&
                 rule->owner == object.kind && rule->type == type);

    std::vector<std::int64_t>& held = object.attributes[name];
    held.assign(static_cast<std::size_t>(count), 0);
    for (std::size_t i = 0; i < held.size(); ++i)
      std::memcpy(&held[i], static_cast<const std::byte*>(values) + (i * size_of(type)),
                  size_of(type));
  });
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor) {
  return cudnn_call(__func__, [&] {
    GraphObject& object = Live<GraphObject>::at(descriptor);
    for (const AttributeRule& rule : attribute_rules)
      require_good(rule.owner != object.kind || object.attributes.contains(rule.name));
    if (object.kind == CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR) check_attention(object);
    if (object.kind == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
      require_supported(config_of(object).one(CUDNN_ATTR_ENGINE_GLOBAL_INDEX) == 1);
    object.is_final = true;
  });
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, std::int64_t wanted,
                                       std::int64_t* count, void* values) {
  return cudnn_call(__func__, [&] {
    const GraphObject& object = Live<GraphObject>::at(descriptor);
    require_good(object.is_final && wanted > 0);
    if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS && type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
      *count = suggest_engines(object, wanted, static_cast<void* const*>(values));
      return;
    }
    require_good(name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE && type == CUDNN_TYPE_INT64 &&
                 object.kind == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    *count = 1;
    *static_cast<std::int64_t*>(values) = attention_workspace_bytes;
  });
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan,
                                  cudnnBackendDescriptor_t arguments) {
  return cudnn_call(__func__, [&] {
    const GraphObject& chosen = Live<GraphObject>::at(plan);
    const GraphObject& pack = Live<GraphObject>::at(arguments);
    require_good(chosen.is_final && pack.is_final);
    enqueue_attention(handle, operation_in(config_of(chosen), CUDNN_ATTR_ENGINE_OPERATION_GRAPH),
                      pack);
  });
}
