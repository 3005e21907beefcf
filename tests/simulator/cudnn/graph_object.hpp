#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "cudnn/handle.hpp"

namespace devsel::sim {

/// A descriptor of cuDNN's graph API. Each value, of whatever type, is held as 64 bits.
struct GraphObject {
  cudnnBackendDescriptorType_t kind;
  bool is_final = false;
  std::map<cudnnBackendAttributeName_t, std::vector<std::int64_t>> attributes = {};

  const std::vector<std::int64_t>& all(cudnnBackendAttributeName_t name) const {
    require_good(attributes.contains(name));
    return attributes.at(name);
  }

  std::int64_t one(cudnnBackendAttributeName_t name) const {
    require_good(all(name).size() == 1);
    return all(name).front();
  }

  /// The descriptor that an attribute names, which must be of this kind.
  const GraphObject& linked(cudnnBackendAttributeName_t name,
                            cudnnBackendDescriptorType_t wanted) const {
    const GraphObject& other = Live<GraphObject>::at(pointer_to(static_cast<Address>(one(name))));
    require_good(other.kind == wanted && other.is_final);
    return other;
  }
};

inline constexpr std::int64_t attention_workspace_bytes = 512;

/// Fails unless the operation's tensors fit each other.
void check_attention(const GraphObject& operation);

/// Whether any engine runs it.
bool has_attention_engine(const GraphObject& operation);

void enqueue_attention(cudnnHandle_t handle, const GraphObject& operation,
                       const GraphObject& arguments);

}  // namespace devsel::sim
