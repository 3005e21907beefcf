#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "ptx/lexer.hpp"

namespace devsel::sim {

enum class Space { generic, global, shared, local, parameter };

/// A variable or a parameter. Constant memory is read like any other, so it counts as global.
struct Declaration {
  std::string_view name;
  Space space = Space::global;
  std::size_t alignment = 1;
  std::size_t element_size = 1;
  std::size_t size = 0;  ///< 0 for the dynamic shared array.
  bool managed = false;
  std::string_view initialiser;
};

struct Function {
  std::string_view name;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::string_view body;        ///< With its braces; empty if the driver supplies the function.
  std::size_t max_threads = 0;  ///< From __launch_bounds__; 0 if there is none.
};

/// An index of one PTX file. Bodies stay as text until a launch needs them.
struct Module {
  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Declaration> variables;
};

Module parse_module(std::string_view source);

bool starts_declaration(std::string_view token);

/// Reads from the state space up to, but not including, the `;` or `,` after the declaration.
Declaration parse_declaration(Lexer& lexer);

}  // namespace devsel::sim
