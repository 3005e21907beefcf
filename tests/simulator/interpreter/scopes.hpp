#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "interpreter/layout.hpp"

namespace devsel::sim {

/// The names visible inside one function: registers, variables and labels, in nested braces.
class Scopes {
 public:
  Scopes(Layout& layout, std::vector<Instruction>& code) : layout_(layout), code_(code) {}

  void open();

  /// Frees the scope's storage, and links the branches to its labels.
  void close();

  /// `%r<8>` declares %r0 to %r7.
  void declare_registers(std::string_view prefix, std::size_t count, Type type);
  void declare_register(std::string_view name, Type type);
  void declare_variable(std::string_view name, Bits address);

  /// Both refer to the next instruction to be emitted.
  void declare_label(std::string_view name);
  void branch_to(std::string_view label);

  std::optional<Operand> find_register(std::string_view name) const;
  std::optional<Bits> find_variable(std::string_view name) const;

 private:
  struct Branch {
    std::size_t instruction;
    std::string_view label;
  };

  struct Scope {
    Layout::Mark mark;
    std::map<std::string_view, Operand> registers, register_families;
    std::map<std::string_view, Bits> variables, labels;
    std::vector<Branch> branches;
  };

  Operand add_registers(std::size_t count, Type type);

  Layout& layout_;
  std::vector<Instruction>& code_;
  std::vector<Scope> scopes_;
};

}  // namespace devsel::sim
