#pragma once

#include <string>
#include <utility>
#include <vector>

#include <devsel/nn/module/audit_record.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::nn {

class ModuleBase;

struct BufferOptions {
  bool persistent = true;  ///< If false, the buffer is moved with the module, but not saved.
};

/// Brings a tensor from a state dict into the form in which a module holds it, or throws.
struct Converter {
  AnyTensor (*convert)(const char* op, const AnyTensor& given, const Shape& shape);
  Shape shape;  ///< Of the values that the tensor stands for.
};

/// Collects the parameters, buffers and submodules that a module's `members()` registers. Undefined
/// tensors are skipped.
class Members {
 public:
  /// A trainable tensor. As nn.Parameter does, this makes it require grad, unless it was frozen.
  void parameter(std::string name, AnyTensor tensor);

  /// A tensor that is moved and saved with the module, but not trained.
  void buffer(std::string name, AnyTensor tensor, BufferOptions options = {});

  /// Has load_state_dict pass the tensor of this name through `converter`.
  void converted(std::string name, Converter converter);

  /// A submodule.
  void child(std::string name, ModuleBase& module);

  /// A part that is left out on purpose, such as a teacher. It is not moved, trained or saved with
  /// this module, and keeps its own mode.
  void external(const ModuleBase& module);
  void external(const AnyTensor& tensor);

 private:
  friend class ModuleBase;
  friend struct detail::Auditor;

  std::vector<std::pair<std::string, AnyTensor>> parameters_;
  std::vector<std::pair<std::string, AnyTensor>> buffers_;
  std::vector<std::string> unsaved_buffers_;
  std::vector<std::pair<std::string, Converter>> converters_;
  std::vector<std::pair<std::string, ModuleBase*>> children_;
};

}  // namespace devsel::nn

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/nn/module/members-inl.hpp>
#endif
