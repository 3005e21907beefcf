#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "interpreter/program.hpp"

namespace devsel::sim {

/// The address of a module's global variable on the device being assembled for.
using VariableResolver = std::function<Bits(const Declaration&)>;

/// Gives a program's registers, variables and constants their places.
class Layout {
 public:
  /// How much of the register file and of local memory is in use. Both grow like a stack.
  struct Mark {
    std::uint32_t rows = 1;
    std::size_t local_bytes = 0;
  };

  Layout(Program& program, const VariableResolver& resolve_variable)
      : program_(program), resolve_variable_(resolve_variable) {}

  Mark mark() const { return top_; }
  void release(Mark mark) { top_ = mark; }

  /// The first of `count` new rows.
  std::uint32_t add_registers(std::size_t count);

  Operand constant(Bits value);

  /// A parameter's address is generic, since it may lie in either of two spaces.
  Bits add_kernel_parameter(const Declaration& parameter);

  /// A variable of any space, or a parameter of a call. Only a local one is placed anew each time.
  Bits place(const Declaration& variable);

  /// Dynamic shared memory follows the static kind, whose size is known only at `finish`.
  Operand dynamic_shared_address(Bits offset);
  void finish();

 private:
  Program& program_;
  const VariableResolver& resolve_variable_;
  Mark top_;
  std::map<Bits, const Row*> constants_;
  std::map<std::string_view, Bits> shared_offsets_;
  std::vector<Row*> dynamic_shared_addresses_;
};

}  // namespace devsel::sim
