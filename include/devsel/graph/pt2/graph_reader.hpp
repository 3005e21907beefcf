#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/graph/binding.hpp>
#include <devsel/graph/pt2/fields.hpp>
#include <devsel/graph/pt2/problems.hpp>

namespace devsel::detail::graph::pt2 {

/// Adds the nodes of one graph of the file to `graph`. A no_grad block is a graph of its own in the
/// file, and its reader adds to the same Graph as the reader of the graph around it.
class GraphReader {
 public:
  GraphReader(const Json& json, Graph& graph, Problems& problems,
              std::optional<bool> grad_mode = {});

  /// Makes a slot for an input or a result, such as {"as_tensor": {"name": "x"}}. None has no slot.
  std::optional<SlotIndex> declare(const Json& argument);
  SlotIndex declare_tensor(const std::string& name);

  /// The description of a tensor.
  const Json& record_of(const std::string& tensor) const;

  void read_nodes();

  Argument read_argument(const Json& argument);
  Argument named(const std::string& name) const;

  /// Adds a node, or else a problem.
  void add_node(Node node, const NamedArguments& arguments);

 private:
  Argument read_item(std::string_view kind, const Json& value);
  Argument read_list(std::string_view item_kind, const Json& items);
  Value read_branch(const Json& json);
  void read_node(const Json& json);
  void read_block(const Json& node, std::size_t graph_position, std::optional<bool> grad_mode);
  void define(const std::string& name, const Argument& value);

  const Json& json_;
  Graph& graph_;
  Problems& problems_;
  std::optional<bool> grad_mode_;
  std::string source_;  ///< Of the node that is being read.
  std::map<std::string_view, const Json*> records_;
  std::map<std::string, Argument, std::less<>> values_;
};

/// Runs the passes that a graph needs before it is run.
void finish(Graph& graph, Problems& problems);

}  // namespace devsel::detail::graph::pt2

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/pt2/graph_reader-inl.hpp>
#endif
