#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/core/environment.hpp>
#include <devsel/io/common/little_endian.hpp>
#include <devsel/io/pickle/input.hpp>
#include <devsel/io/pickle/opcodes.hpp>
#include <devsel/io/pickle/stack.hpp>
#include <devsel/io/pickle/value.hpp>

namespace devsel::detail::io::pickle {

/// An opcode makes at most one value, so this bounds both time and memory. A tensor takes about 30.
inline constexpr std::size_t max_opcodes = 5'000'000;

/// Follows a pickle's opcodes, and builds a description of what they would make. It imports
/// nothing, calls nothing and never recurses.
class Interpreter {
 public:
  explicit Interpreter(Input& input) : input_{input}, stack_{input} {}

  Pickle run() && {
    const bool has_protocol = next_opcode() == Opcode::proto;
    const std::uint64_t protocol = has_protocol ? input_.take_number(1) : 0;
    if (protocol < 2 || protocol > 5) {
      input_.file().reject(
          "its pickle is not of protocol 2 to 5; save it again with the default pickle_protocol");
    }

    for (Opcode opcode = next_opcode(); opcode != Opcode::stop; opcode = next_opcode()) {
      step(opcode);
    }
    result_.root = &stack_.pop();
    return std::move(result_);
  }

 private:
  using Items = std::vector<const Value*>;

  Opcode next_opcode() {
    if (++result_.opcode_count > max_opcodes) {
      input_.file().reject(
          "its pickle has more than {} opcodes, which is the limit; save long lists as tensors",
          max_opcodes);
    }
    return static_cast<Opcode>(input_.take_number(1));
  }

  void step(Opcode opcode) {
    switch (opcode) {
      case Opcode::frame: return void(input_.take(8));  // Only a hint for buffering.
      case Opcode::mark: return stack_.mark();
      case Opcode::pop: return void(stack_.pop());
      case Opcode::pop_mark: return void(stack_.pop_to_mark());
      case Opcode::binput: return remember(input_.take_number(1));
      case Opcode::long_binput: return remember(input_.take_number(4));
      case Opcode::memoize: return remember(memo_.size());
      case Opcode::binget: return recall(input_.take_number(1));
      case Opcode::long_binget: return recall(input_.take_number(4));

      case Opcode::none: return void(push(Kind::other));
      case Opcode::newtrue: return void(push(Kind::boolean).integer = 1);
      case Opcode::newfalse: return void(push(Kind::boolean));
      case Opcode::int_text: return push_integer(parse_integer(input_.take_line()));
      case Opcode::binint1: return push_integer(input_.take_number(1));
      case Opcode::binint2: return push_integer(input_.take_number(2));
      case Opcode::binint: return push_integer(signed_integer(input_.take(4)));
      case Opcode::long1: return push_integer(signed_integer(input_.take_counted(1)));
      case Opcode::long4: return push_integer(signed_integer(input_.take_counted(4)));
      case Opcode::binfloat: return push_real(input_.take_number(8));

      case Opcode::short_binstring:
      case Opcode::short_binunicode:
      case Opcode::short_binbytes: return push_string(input_.take_counted(1));
      case Opcode::binstring:
      case Opcode::binunicode:
      case Opcode::binbytes: return push_string(input_.take_counted(4));
      case Opcode::binunicode8:
      case Opcode::binbytes8:
      case Opcode::bytearray8: return push_string(input_.take_counted(8));

      case Opcode::empty_tuple: return push_tuple({});
      case Opcode::tuple1: return push_tuple(stack_.pop(1));
      case Opcode::tuple2: return push_tuple(stack_.pop(2));
      case Opcode::tuple3: return push_tuple(stack_.pop(3));
      case Opcode::tuple: return push_tuple(stack_.pop_to_mark());
      case Opcode::empty_list: return void(push(Kind::list));
      case Opcode::append: return extend(Kind::list, stack_.pop(1));
      case Opcode::appends: return extend(Kind::list, stack_.pop_to_mark());
      case Opcode::empty_dict: return void(push(Kind::dict));
      case Opcode::setitem: return extend(Kind::dict, stack_.pop(2));
      case Opcode::setitems: return extend(Kind::dict, stack_.pop_to_mark());
      case Opcode::empty_set: return void(push(Kind::other));
      case Opcode::additems: return void(stack_.pop_to_mark());
      case Opcode::frozenset:
      case Opcode::obj: return push_other(stack_.pop_to_mark());

      case Opcode::global: return read_global();
      case Opcode::stack_global: return push_global(stack_.pop(2));
      case Opcode::reduce: return push_object(stack_.pop(2), /*is_from_new=*/false);
      case Opcode::newobj: return push_object(stack_.pop(2), /*is_from_new=*/true);
      case Opcode::newobj_ex: return push_object(stack_.pop(3), /*is_from_new=*/true);
      case Opcode::build: return set_state(stack_.pop());
      case Opcode::binpersid: return push_persistent_id(stack_.pop());

      default: input_.malformed(fmt::format("opcode {:#04x} is unknown", static_cast<int>(opcode)));
    }
  }

  /// Two's complement. Nothing if it needs more than 64 bits.
  static std::optional<std::int64_t> signed_integer(std::string_view bytes) {
    if (bytes.size() > 8) return {};
    return bytes.empty() ? 0 : sign_extended(from_little_endian(bytes), bytes.size());
  }

  void remember(std::size_t index) {
    // Python numbers these in order, so a file cannot ask for a memo that is larger than itself.
    if (index > result_.opcode_count) input_.malformed("a memo index is out of order");
    if (index >= memo_.size()) memo_.resize(index + 1);
    memo_[index] = &stack_.top();
  }

  void recall(std::size_t index) {
    if (index >= memo_.size() || memo_[index] == nullptr) input_.malformed("a memo entry is unset");
    stack_.push(*memo_[index]);
  }

  Value& push(Kind kind) {
    Value& value = result_.values.emplace_back();
    value.kind = kind;
    stack_.push(value);
    return value;
  }

  void push_integer(std::optional<std::int64_t> integer) {
    push(integer ? Kind::integer : Kind::other).integer = integer.value_or(0);
  }

  /// Unlike its other numbers, a pickle's floats are big-endian.
  void push_real(std::uint64_t swapped) {
    push(Kind::real).real = std::bit_cast<double>(__builtin_bswap64(swapped));
  }

  void push_string(std::string_view text) { push(Kind::string).text = text; }
  void push_tuple(Items items) { push(Kind::tuple).items = std::move(items); }
  void push_other(const Items& /*contents*/) { push(Kind::other); }
  void push_persistent_id(const Value& id) { push(Kind::persistent_id).arguments = &id; }
  void set_state(const Value& state) { stack_.top().state = &state; }

  void read_global() {
    const std::string module = input_.take_line();
    push_global(module, input_.take_line());
  }

  void push_global(const Items& parts) { push_global(parts[0]->text, parts[1]->text); }

  void push_global(std::string_view module, std::string_view name) {
    // Through the memo, one long string could be copied into many globals.
    if (module.size() + name.size() > 255) return void(push(Kind::other));
    push(Kind::global).text.append(module).append(".").append(name);
  }

  void push_object(const Items& operands, bool is_from_new) {
    if (!operands[1]->is(Kind::tuple)) input_.malformed("a call's arguments are not a tuple");
    Value& object = push(Kind::object);
    object.maker = operands[0];
    object.arguments = operands[1];
    object.is_from_new = is_from_new;
  }

  void extend(Kind kind, const Items& items) {
    Value& container = stack_.top();
    if (container.is(Kind::object)) container.kind = kind;
    if (!container.is(kind)) input_.malformed("items are added to something that takes none");
    if (kind == Kind::dict && items.size() % 2 != 0) input_.malformed("a key has no value");
    container.items.insert(container.items.end(), items.begin(), items.end());
  }

  Input& input_;
  Stack stack_;
  std::vector<Value*> memo_;
  Pickle result_;
};

/// Reads the next pickle of `input`.
inline Pickle read(Input& input) { return Interpreter{input}.run(); }

}  // namespace devsel::detail::io::pickle
