#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

// What a pickle describes. Where Python would import a name or call it, these only record that.

namespace devsel::detail::io::pickle {

enum class Kind : std::uint8_t {
  other,  ///< None, a set, or an integer of more than 64 bits.
  boolean,
  integer,
  real,
  string,  ///< Text or bytes, which Python 2 did not tell apart.
  tuple,
  list,  ///< Also an instance of any class that was filled like one.
  dict,  ///< Likewise.
  global,
  object,
  persistent_id,
};

/// Values may be shared, and may contain themselves.
struct Value {
  Kind kind = Kind::other;
  bool is_from_new = false;  ///< For an object: whether it comes from __new__, and not from a call.
  std::int64_t integer = 0;
  double real = 0;
  std::string text{};                 ///< A string, or a global as "module.name".
  std::vector<const Value*> items{};  ///< A dict's keys and values alternate.
  const Value* maker = nullptr;       ///< The class or the function that an object comes from.
  const Value* arguments = nullptr;   ///< The tuple that its maker is given, or a persistent id.
  const Value* state = nullptr;       ///< Its attributes.

  bool is(Kind expected) const { return kind == expected; }
  bool is_string(std::string_view expected) const { return is(Kind::string) && text == expected; }

  /// The name of its maker, or nothing.
  std::string_view maker_name() const {
    return maker != nullptr && maker->is(Kind::global) ? maker->text : std::string_view{};
  }

  /// An item that does not exist reads as None, so that the caller need check only its kind.
  const Value& operator[](std::size_t index) const {
    static const Value* const none = new Value;  // Never destroyed, so it can be used after main.
    return index < items.size() ? *items[index] : *none;
  }
};

/// Owns the values of one pickle. They keep their addresses when it is moved.
struct Pickle {
  std::deque<Value> values;
  const Value* root = nullptr;
  std::size_t opcode_count = 0;
};

}  // namespace devsel::detail::io::pickle
