#pragma once

// Names each output by its place in what `forward` returns, as in "logits" or "hidden_states.2".

#include <cstddef>
#include <string>
#include <vector>

#include <devsel/graph/pt2/fields.hpp>

namespace devsel::detail::graph::pt2 {

/// The keys of a dict, a dataclass or a named tuple. It is empty for a tuple or a list.
inline std::vector<std::string> keys_of(const Json& container, const Json* named_tuples) {
  std::vector<std::string> keys;
  const Json* context = container.find("context");
  if (context == nullptr || !context->is_text()) return keys;

  const std::string& text = context->text();
  if (const Json* tuple = named_tuples != nullptr ? named_tuples->find(text) : nullptr) {
    for (const Json& field : (*tuple)["field_names"].items()) keys.push_back(field.text());
  } else if (text.starts_with('[')) {
    // A dataclass lists its fields with values, and then those that are None.
    const Json parsed = Json::parse(container.file(), text);
    for (const Json& key :
         text.starts_with("[[") ? parsed.items().front().items() : parsed.items()) {
      if (key.is_text()) keys.push_back(key.text());
    }
  }
  return keys;
}

inline void add_leaf_names(const Json& tree, const std::string& path, const Json* named_tuples,
                           std::vector<std::string>& names) {
  if (tree.find("type") == nullptr) return names.push_back(path.empty() ? "0" : path);

  const std::vector<std::string> keys = keys_of(tree, named_tuples);
  const Json::Items& children = tree["children_spec"].items();
  for (std::size_t i = 0; i < children.size(); ++i) {
    const std::string key = keys.size() == children.size() ? keys[i] : std::to_string(i);
    add_leaf_names(children[i], printable(path.empty() ? key : fmt::format("{}.{}", path, key)),
                   named_tuples, names);
  }
}

inline std::vector<std::string> output_names(const Json& module) {
  std::vector<std::string> names;
  const Json::Items& calls = module["module_call_graph"].items();
  if (calls.empty()) return names;

  const Json versioned = Json::parse(module.file(), calls.front()["signature"]["out_spec"].text());
  if (versioned.items().size() == 2)
    add_leaf_names(versioned.items()[1], "", module.find("treespec_namedtuple_fields"), names);
  return names;
}

}  // namespace devsel::detail::graph::pt2
