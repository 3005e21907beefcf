#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "ptx/type.hpp"

namespace devsel::sim {

/// An instruction's name and the shape of its operands, as its decoder sees them. The decoder takes
/// each modifier that it honours, and any that is left over stops the run.
class Statement {
 public:
  /// `mnemonic` is the whole first word, as in `ld.global.v2.f32`.
  explicit Statement(std::string_view mnemonic);

  std::string_view opcode() const { return opcode_; }
  bool is(std::string_view opcode) const { return opcode_ == opcode; }
  bool is_one_of(std::initializer_list<std::string_view> opcodes) const;

  bool take(std::string_view modifier);

  /// The position in `choices` of the one that is present.
  std::optional<std::size_t> take_one_of(std::initializer_list<std::string_view> choices);

  /// Takes modifiers that cannot change a result here, such as cache hints.
  void ignore(std::initializer_list<std::string_view> modifiers);

  /// Whether a modifier that starts with `first` comes before the modifier `second`.
  bool precedes(std::string_view first, std::string_view second) const;

  Type take_type();
  bool has_floating_type() const;

  /// Stops the run, naming the instruction, unless `supported`.
  void require(bool supported) const;
  void require_no_modifiers_left() const;

  /// The registers in each operand: `{%r1, %r2}` and `%r1|%p1` have two.
  std::vector<std::size_t> operand_sizes;

  /// Whether the first operand is written. A decoder clears this for stores and the like.
  bool has_result = true;

 private:
  std::string_view mnemonic_;
  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;
};

}  // namespace devsel::sim
