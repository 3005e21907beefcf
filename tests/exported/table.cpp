// Lists the rows of the op tables that no model under a folder calls. With --list it prints every
// row instead, for signatures.py.

#include <filesystem>
#include <set>
#include <string>

#include <devsel/graph/pt2/package.hpp>
#include <devsel/graph/registry.hpp>

#include "arguments.hpp"

namespace ds = devsel;
namespace fs = std::filesystem;
namespace graph = ds::detail::graph;

namespace {

/// A default as Python spells it.
std::string literal(const graph::Value& value) {
  if (const auto* flag = value.get_if<bool>()) return *flag ? "True" : "False";
  if (const auto* text = value.get_if<std::string>()) return "'" + *text + "'";
  if (value.get_if<graph::Value::List>() != nullptr) return "[]";
  return value.is_none() ? "None" : fmt::format("{}", graph::read<double>(value));
}

/// As in "div|divide self other rounding_mode==None".
std::string row_of(const graph::Operator& op) {
  std::string row;
  for (const std::string& name : op.names) row += (row.empty() ? "" : "|") + name;
  for (const auto& [name, fallback] : op.parameters)
    row += " " + name + (fallback ? "=" + literal(*fallback) : "");
  for (const auto& [name, fallback] : op.fixed)
    row += " " + name + "==" + literal(fallback.value_or(graph::Value{}));
  return row;
}

std::set<const graph::Operator*> called_under(const fs::path& folder) {
  std::set<const graph::Operator*> called;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.path().extension() != ".pt2") continue;
    const graph::Program program = graph::pt2::Package{"table", entry.path()}.read_program();
    for_each_node(program.graph, [&](const graph::Node& node) { called.insert(node.op.get()); });
  }
  return called;
}

}  // namespace

int main(int argc, char** argv) {
  std::string folder = "tests/fixtures/exported";
  bool lists = false;

  example::Arguments arguments{"Checks that the models call every row of the op tables."};
  arguments.positional("FOLDER", folder, "where the models are");
  arguments.flag("--list", lists, "print every row, and check nothing");

  return arguments.run(argc, argv, [&] {
    std::set<const graph::Operator*> seen;
    if (!lists) seen = called_under(folder);

    std::string rows;
    for (const auto& [name, op] : graph::built_in_operators()) {
      if (seen.insert(op.get()).second) rows += row_of(*op) + "\n";
    }
    if (!lists && !rows.empty())
      throw ds::Error("add calls to tests/exported/zoo/ops for:\n" + rows);
    fmt::print("{}", lists ? rows : "every row is called\n");
  });
}
