#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/pickle/value.hpp>
#include <devsel/io/torch/numbers.hpp>
#include <devsel/io/torch/records.hpp>

namespace devsel::detail::io::torch {

inline constexpr int max_depth = 64;
inline constexpr std::size_t max_name_size = 1024;
inline constexpr std::size_t max_total_name_size = 100'000'000;
inline constexpr std::size_t max_leaves = 1'000'000;

/// A shared list is visited once for each place that has it, so a short pickle can describe an
/// enormous tree. It may have this many items more than it has opcodes.
inline constexpr std::size_t max_repeated_items = 100'000;

/// A tensor or a number.
struct Leaf {
  std::string name;
  const Value* value;
};

/// Lists the tensors and numbers in nested dicts, lists and tuples, with their keys joined by dots.
class Flattener {
 public:
  Flattener(const pickle::Pickle& pickle, const InputFile& file)
      : file_{file}, root_{*pickle.root}, visits_left_{pickle.opcode_count + max_repeated_items} {}

  std::vector<Leaf> run() && {
    visit(root_, {});
    return std::move(leaves_);
  }

 private:
  struct Place {
    std::string name;
    int depth = 0;
    bool has_name = true;  ///< False below a key that is neither text nor an integer.
  };

  /// Some classes are pickled as a call that takes their contents. Null for any other value.
  static const Value* contents_in_arguments(const Value& value) {
    if (!value.is(Kind::object)) return nullptr;

    const std::string_view maker = value.maker_name();
    if (maker == "collections.Counter" || maker == "torch.Size") return &(*value.arguments)[0];
    const bool is_named_tuple = value.is_from_new && value.state == nullptr;
    return is_named_tuple ? value.arguments : nullptr;
  }

  void visit(const Value& value, const Place& place) {
    if (is_tensor(value)) return add_tensor(value, place);
    if (read_number(value)) return place.has_name ? add(value, place) : void();

    // Python 2 gave an OrderedDict a list of pairs.
    if (value.maker_name() == "collections.OrderedDict") {
      for (const Value* pair : (*value.arguments)[0].items) {
        visit((*pair)[1], below(place, (*pair)[0]));
      }
    }

    const Value* given = contents_in_arguments(value);
    visit_items(given != nullptr ? *given : value, place);
  }

  void visit_items(const Value& contents, const Place& place) {
    if (contents.is(Kind::dict)) {
      for (std::size_t i = 0; i < contents.items.size(); i += 2) {
        visit(contents[i + 1], below(place, contents[i]));
      }
    } else {
      for (std::size_t i = 0; i < contents.items.size(); ++i) {
        visit(contents[i], below(place, std::to_string(i), true));
      }
    }
  }

  Place below(const Place& parent, const Value& key) {
    if (key.is(Kind::integer)) return below(parent, std::to_string(key.integer), true);

    // One byte too many is enough for `add` to refuse the name.
    const std::string_view text = std::string_view{key.text}.substr(0, max_name_size + 1);
    const bool is_text = key.is(Kind::string) && (text.size() > max_name_size || is_utf8(text));
    return below(parent, is_text ? text : "?", is_text);
  }

  Place below(const Place& parent, std::string_view key, bool has_name) {
    Place place{parent.name, parent.depth + 1, parent.has_name && has_name};
    place.name.append(parent.depth == 0 ? "" : ".").append(key);

    if (place.depth > max_depth) {
      file_.reject("{} is nested more than {} deep, or contains itself", excerpt(place.name),
                   max_depth);
    }
    if (visits_left_-- == 0) {
      file_.reject("its shared lists and dicts repeat more than {} items, which is the limit",
                   max_repeated_items);
    }
    total_name_size_ += place.name.size();
    if (total_name_size_ > max_total_name_size) {
      file_.reject("its names have more than {} bytes in all, which is the limit",
                   max_total_name_size);
    }
    return place;
  }

  void add_tensor(const Value& tensor, const Place& place) {
    if (place.has_name) return add(tensor, place);
    file_.reject("the tensor {} is under a key that is neither a string nor an integer; rename it",
                 excerpt(place.name));
  }

  void add(const Value& value, const Place& place) {
    if (place.name.size() > max_name_size) {
      file_.reject("the name {} has more than {} bytes, which is the limit", excerpt(place.name),
                   max_name_size);
    }
    if (leaves_.size() == max_leaves) {
      file_.reject(
          "it has more than {} tensors and numbers, which is the limit; save long lists as tensors",
          max_leaves);
    }
    leaves_.push_back({place.name, &value});
  }

  const InputFile& file_;
  const Value& root_;
  std::size_t visits_left_;
  std::size_t total_name_size_ = 0;
  std::vector<Leaf> leaves_;
};

}  // namespace devsel::detail::io::torch
