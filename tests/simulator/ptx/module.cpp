#include "ptx/module.hpp"

#include <optional>
#include <utility>

#include "machine/diagnosis.hpp"
#include "ptx/type.hpp"

namespace devsel::sim {
namespace {

std::optional<Space> space_named(std::string_view directive) {
  if (directive == ".global" || directive == ".const") return Space::global;
  if (directive == ".shared") return Space::shared;
  if (directive == ".local") return Space::local;
  if (directive == ".param") return Space::parameter;
  return std::nullopt;
}

void parse_attributes(Lexer& lexer, Declaration& declaration) {
  while (lexer.peek().starts_with('.')) {
    const std::string_view directive = lexer.next();
    if (const auto type = type_named(directive.substr(1))) {
      declaration.element_size = type->bytes();
    } else if (directive == ".align") {
      declaration.alignment = lexer.next_number();
    } else if (directive == ".attribute") {
      for (const std::string_view token : {"(", ".managed", ")"}) lexer.expect(token);
      declaration.managed = true;
    } else if (directive == ".ptr") {
      // What follows describes the memory pointed to, not the parameter.
      if (starts_declaration(lexer.peek())) lexer.next();
      if (lexer.accept(".align")) lexer.next();
    } else {
      diagnose("unsupported PTX directive `", directive, "` in a declaration");
    }
  }
}

std::vector<Declaration> parse_parameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(")) return parameters;

  while (!lexer.accept(")")) {
    parameters.push_back(parse_declaration(lexer));
    lexer.accept(",");
  }
  return parameters;
}

Function parse_function(Lexer& lexer) {
  Function function;
  function.results = parse_parameters(lexer);
  function.name = lexer.next();
  function.parameters = parse_parameters(lexer);

  // Of the tuning directives, only the limit on threads changes what a launch does.
  while (lexer.peek() != "{" && lexer.peek() != ";") {
    const std::string_view directive = lexer.next();
    if (directive != ".maxntid" && directive != ".reqntid") continue;

    function.max_threads = lexer.next_number();
    while (lexer.accept(",")) function.max_threads *= lexer.next_number();
  }

  if (!lexer.accept(";")) function.body = lexer.skip_block();
  return function;
}

bool is_linkage(std::string_view token) {
  return token == ".visible" || token == ".extern" || token == ".weak" || token == ".common";
}

bool is_one_line_directive(std::string_view token) {
  return token == ".version" || token == ".target" || token == ".address_size" || token == ".file";
}

}  // namespace

bool starts_declaration(std::string_view token) { return space_named(token).has_value(); }

Declaration parse_declaration(Lexer& lexer) {
  const auto space = space_named(lexer.peek());
  if (!space) diagnose("unsupported PTX state space `", lexer.peek(), "`");
  lexer.next();

  Declaration declaration;
  declaration.space = *space;
  parse_attributes(lexer, declaration);
  if (declaration.alignment < declaration.element_size) {
    declaration.alignment = declaration.element_size;
  }

  declaration.name = lexer.next();
  declaration.size = declaration.element_size;
  while (lexer.accept("[")) {
    declaration.size *= lexer.at_number() ? lexer.next_number() : 0;
    lexer.expect("]");
  }

  if (lexer.accept("=")) {
    declaration.initialiser = lexer.rest_of_statement();
    lexer.skip_to_semicolon();
  }
  return declaration;
}

Module parse_module(std::string_view source) {
  Module module;
  for (Lexer lexer(source); !lexer.at_end();) {
    if (is_one_line_directive(lexer.peek())) {
      lexer.skip_line();
    } else if (is_linkage(lexer.peek())) {
      lexer.next();
    } else if (lexer.accept(".entry") || lexer.accept(".func")) {
      // A definition comes after its prototype, and replaces it.
      Function function = parse_function(lexer);
      Function& entry = module.functions[function.name];
      if (entry.body.empty()) entry = std::move(function);
    } else if (lexer.accept(".section")) {
      while (lexer.peek() != "{") lexer.next();
      lexer.skip_block();
    } else {
      const Declaration variable = parse_declaration(lexer);
      module.variables[variable.name] = variable;
      lexer.expect(";");
    }
  }
  return module;
}

}  // namespace devsel::sim
