#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <filesystem>

#include <devsel/graph/outputs.hpp>
#include <devsel/nn/module/module.hpp>
#include <devsel/ops/narrow/narrow.hpp>

namespace devsel {
namespace detail::graph {
struct Program;
}

namespace nn {

/// A model from torch.export. Its mode is fixed: one that was exported for training refuses
/// `eval()`, and any other stays in evaluation mode.
class Exported : public Module<Exported> {
 public:
  /// One op of a run, with its results. A later op may change them.
  struct Step {
    std::string_view op;      ///< As in "aten.linear.default".
    std::string_view source;  ///< The line of Python that made it.
    std::vector<AnyTensor> results;
  };

  Exported(std::shared_ptr<const detail::graph::Program> program, std::vector<AnyTensor> weights);

  /// The inputs are the tensors that Python's `forward` took, with those given by keyword last.
  Outputs forward(const std::vector<AnyTensor>& inputs) const { return forward(inputs, {}); }

  template <std::convertible_to<AnyTensor>... Inputs>
  Outputs forward(const Inputs&... inputs) const {
    return forward(std::vector<AnyTensor>{inputs...});
  }

  /// Calls `watch` after each op that gives a tensor.
  Outputs forward(const std::vector<AnyTensor>& inputs,
                  const std::function<void(const Step&)>& watch) const;

  /// Each op that the graph uses, and how many times.
  std::map<std::string, std::size_t> op_counts() const;

  /// Whether it was exported with `dynamic_shapes`.
  bool has_dynamic_sizes() const;

  /// The same graph, with a copy of the weights that requires no grad.
  Exported snapshot() const;

  void members(Members& members) override;
  std::string extra_repr() const override;

 private:
  bool mode_after(bool requested) const override;
  bool has_mode() const override { return true; }
  const detail::graph::Program& program() const;

  std::shared_ptr<const detail::graph::Program> program_;
  std::vector<AnyTensor> weights_;
};

}  // namespace nn

namespace detail::graph {

template <class Stored>
nn::Exported load_narrowed(const std::filesystem::path& path, Device device);

}  // namespace detail::graph

/// Loads what `torch.export.save` wrote. If the model uses anything that cannot be run, the error
/// lists it all.
nn::Exported load_exported(const std::filesystem::path& path, Device device = get_default_device());

/// The same, with the matrices of its linear layers and embeddings narrowed to W, and frozen.
template <NarrowType W>
nn::Exported load_exported(const std::filesystem::path& path,
                           Device device = get_default_device()) {
  return detail::graph::load_narrowed<detail::StoredAs<W>>(path, device);
}

/// The inputs with which the model was exported.
std::vector<AnyTensor> load_example_inputs(const std::filesystem::path& path,
                                           Device device = get_default_device());

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/exported-inl.hpp>
#endif
