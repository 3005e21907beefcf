#pragma once

#include <string>
#include <utility>
#include <vector>

#include <devsel/tensor/tensor.hpp>

namespace devsel::nn {

class ModuleBase;

/// Collects the parameters, buffers and submodules that a module's `members()` registers. Undefined
/// tensors are skipped.
class Members {
 public:
  /// A trainable tensor. As nn.Parameter does, this makes it require grad, unless it was frozen.
  void parameter(std::string name, AnyTensor tensor);

  /// A tensor that is moved and saved with the module, but not trained.
  void buffer(std::string name, AnyTensor tensor);

  /// A submodule.
  void child(std::string name, ModuleBase& module);

 private:
  friend class ModuleBase;

  std::vector<std::pair<std::string, AnyTensor>> parameters_;
  std::vector<std::pair<std::string, AnyTensor>> buffers_;
  std::vector<std::pair<std::string, ModuleBase*>> children_;
};

}  // namespace devsel::nn

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/nn/module/members-inl.hpp>
#endif
