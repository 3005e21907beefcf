#pragma once

// The tuples, dicts and dataclasses in which `forward` takes its inputs and returns its outputs.
// The graph has only their leaves.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/pt2/fields.hpp>

namespace devsel::detail::graph::pt2 {

class Containers {
 public:
  explicit Containers(const Json& module) {
    const Json::Items& calls = module["module_call_graph"].items();
    if (!calls.empty()) call_ = calls.front().find("signature");
    if (const Json* tuples = module.find("treespec_namedtuple_fields"))
      named_tuples_ = by_key(*tuples);
  }

  /// As in "logits" or "hidden_states.2".
  std::vector<std::string> output_names() const {
    std::vector<std::string> names;
    if (call_ != nullptr) add_leaves(tree("out_spec").items()[1], "", Style::dotted, names);
    for (std::string& name : names) name = name.empty() ? "0" : name.substr(1);
    return names;
  }

  /// The position among the leaves for each path by which a guard may name an input, as in
  /// "[batch][0]".
  std::map<std::string, std::size_t> input_positions() const {
    std::map<std::string, std::size_t> positions;
    if (call_ == nullptr) return positions;

    const Json spec = tree("in_spec");
    for (const Style style : {Style::keys, Style::tuple_positions}) {
      for (std::size_t i = 0; const std::string& path : input_paths(spec.items()[1], style)) {
        positions.try_emplace(path, i);
        positions.try_emplace(fmt::format("[flat_args][{}]", i), i);  // With strict=True.

        // The file calls the items of `*args` "args_0" and so on.
        const std::size_t mark = path.rfind('_', path.find(']'));
        if (mark != std::string::npos)
          positions.try_emplace("*" + std::string{path}.replace(mark, 1, "]["), i);
        ++i;
      }
    }
    return positions;
  }

 private:
  static constexpr std::size_t max_leaves = 100'000;

  enum class Style : std::uint8_t { dotted, keys, tuple_positions };

  /// A version, and then the root.
  Json tree(std::string_view key) const {
    Json versioned = Json::parse(call_->file(), (*call_)[key].text());
    if (versioned.items().size() != 2) call_->file().reject("its {} is damaged", key);
    return versioned;
  }

  /// The root is a tuple of the positional arguments, and a dict of the others.
  std::vector<std::string> input_paths(const Json& root, Style style) const {
    const Json* names = call_->find("forward_arg_names");
    std::vector<std::string> paths;
    std::size_t next = 0;
    for (const Json& group : root["children_spec"].items()) {
      const std::vector<std::string> keywords = keys_of(group, style);
      for (std::size_t i = 0; const Json& argument : group["children_spec"].items()) {
        const bool is_named = names != nullptr && next < names->items().size();
        std::string name = is_named ? names->items()[next++].text() : "";
        if (!keywords.empty()) name = keywords[i++];
        add_leaves(argument, fmt::format("[{}]", printable(name)), style, paths);
      }
    }
    return paths;
  }

  /// One for each child, or none for a tuple or a list.
  std::vector<std::string> keys_of(const Json& container, Style style) const {
    const Json* list = container.find("context");
    if (list == nullptr) return {};

    std::optional<Json> parsed;
    bool has_integers = false;
    if (!list->is_text()) {
      list = list->find("dict_context");  // Of a defaultdict.
    } else if (const auto tuple = named_tuples_.find(list->text()); tuple != named_tuples_.end()) {
      list = style == Style::tuple_positions ? nullptr : &tuple->second->choice().second;
    } else if (const std::string& text = list->text(); text.starts_with('[')) {
      // A dataclass lists its fields with values, and then those that are None.
      list = &parsed.emplace(Json::parse(container.file(), text));
      if (text.starts_with("[[")) list = &list->items().front();
      has_integers = text.find_first_not_of("-0123456789, ", 1) == text.size() - 1;
    } else {
      return {};
    }
    if (list == nullptr || list->items().size() != container["children_spec"].items().size())
      return {};

    std::vector<std::string> keys;
    for (const Json& key : list->items()) {
      if (!key.is_text() && !has_integers) return {};
      keys.push_back(key.is_text() ? printable(key.text()) : std::to_string(key.integer()));
    }
    return keys;
  }

  void add_leaves(const Json& node, const std::string& path, Style style,
                  std::vector<std::string>& paths) const {
    if (paths.size() == max_leaves)
      node.file().reject("it has more than {} inputs or outputs, which is the limit", max_leaves);
    if (node.find("type") == nullptr) return paths.push_back(path);

    const std::vector<std::string> keys = keys_of(node, style);
    for (std::size_t i = 0; const Json& child : node["children_spec"].items()) {
      const std::string key = keys.empty() ? std::to_string(i) : keys[i];
      const std::string step = style == Style::dotted ? "." + key : "[" + key + "]";
      add_leaves(child, printable(path + step), style, paths);
      ++i;
    }
  }

  const Json* call_ = nullptr;
  std::map<std::string_view, const Json*> named_tuples_;
};

}  // namespace devsel::detail::graph::pt2
