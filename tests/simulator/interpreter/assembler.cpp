#include "interpreter/assembler.hpp"

#include <algorithm>
#include <utility>

#include "instructions/decode.hpp"
#include "interpreter/scopes.hpp"
#include "machine/diagnosis.hpp"

namespace devsel::sim {
namespace {

// No PTX label can have this name.
constexpr std::string_view return_label = "<return>";

/// Emits one function's body. A call emits the callee's in place, so a warp needs no call stack,
/// and its lanes meet again after the call as they do after any branch.
class Assembler {
 public:
  Assembler(const Module& module, const Function& function, Layout& layout,
            std::vector<Instruction>& code, const Assembler* caller)
      : module_(module),
        function_(function),
        layout_(layout),
        code_(code),
        caller_(caller),
        scopes_(layout, code),
        lexer_(function.body) {}

  void emit_body(const std::vector<Bits>& results, const std::vector<Bits>& arguments) {
    scopes_.open();
    bind(function_.results, results);
    bind(function_.parameters, arguments);
    while (!lexer_.at_end()) parse_statement();
    scopes_.declare_label(return_label);
    scopes_.close();
  }

 private:
  void bind(const std::vector<Declaration>& names, const std::vector<Bits>& addresses) {
    if (names.size() != addresses.size()) diagnose("call does not match `", function_.name, "`");
    for (std::size_t i = 0; i < names.size(); ++i) {
      scopes_.declare_variable(names[i].name, addresses[i]);
    }
  }

  void parse_statement() {
    if (lexer_.accept("{")) {
      scopes_.open();
    } else if (lexer_.accept("}")) {
      scopes_.close();
    } else if (lexer_.peek() == ".loc") {
      lexer_.skip_line();
    } else if (lexer_.peek().starts_with('.')) {
      parse_directive();
      lexer_.expect(";");
    } else if (!lexer_.accept(";")) {
      parse_label_or_instruction();
    }
  }

  void parse_directive() {
    if (lexer_.accept(".reg")) {
      parse_registers();
    } else if (lexer_.accept(".pragma")) {
      const std::string_view quoted = lexer_.next();
      Lexer pragma(quoted.substr(1, quoted.size() - 2));
      if (pragma.accept("used_bytes_mask")) {
        used_bytes_ = static_cast<std::uint32_t>(pragma.next_number());
      }
    } else if (lexer_.peek() == ".callprototype") {
      diagnose("unsupported call through a function pointer or a virtual function");
    } else if (starts_declaration(lexer_.peek())) {
      const Declaration variable = parse_declaration(lexer_);
      scopes_.declare_variable(variable.name, layout_.place(variable));
    } else {
      diagnose("unsupported PTX directive `", lexer_.peek(), "`");
    }
  }

  void parse_registers() {
    const std::string_view directive = lexer_.next();
    const auto type = type_named(directive.substr(1));
    if (!type) diagnose("unsupported PTX register type `", directive, "`");

    do {
      const std::string_view name = lexer_.next();
      if (lexer_.accept("<")) {
        scopes_.declare_registers(name, lexer_.next_number(), *type);
        lexer_.expect(">");
      } else {
        scopes_.declare_register(name, *type);
      }
    } while (lexer_.accept(","));
  }

  void parse_label_or_instruction() {
    Instruction instruction;
    instruction.source_text = lexer_.rest_of_statement();
    instruction.guarded = lexer_.accept("@");
    if (instruction.guarded) instruction.guard = parse_value();

    const std::string_view word = lexer_.next();
    if (lexer_.accept(":")) return scopes_.declare_label(word);

    Statement statement(word);
    if (statement.is("bra") || statement.is("ret") || statement.is("call")) {
      statement.ignore({"uni"});
      statement.require_no_modifiers_left();
      emit_transfer(statement, instruction);
    } else {
      emit_operation(statement, instruction);
    }
    lexer_.expect(";");
  }

  void emit_transfer(const Statement& statement, Instruction& instruction) {
    if (statement.is("call")) {
      statement.require(!instruction.guarded);
      return emit_call(instruction);
    }

    const bool leaves_kernel = statement.is("ret") && caller_ == nullptr;
    instruction.flow = leaves_kernel ? Flow::exit : Flow::branch;
    scopes_.branch_to(statement.is("ret") ? return_label : lexer_.next());
    code_.push_back(instruction);
  }

  void emit_call(Instruction& instruction) {
    const std::vector<Bits> results = parse_call_parameters();
    lexer_.accept(",");
    const Function& callee = find_callee(lexer_.next());
    lexer_.accept(",");
    const std::vector<Bits> arguments = parse_call_parameters();

    if (!callee.body.empty()) {
      return Assembler(module_, callee, layout_, code_, this).emit_body(results, arguments);
    }

    instruction.execute = system_call(callee.name);
    if (instruction.execute == nullptr) diagnose("unsupported device function `", callee.name, "`");
    for (const Bits address : arguments) {
      instruction.sources.at(instruction.source_count++) = layout_.constant(address);
    }
    if (!results.empty()) instruction.results[0] = layout_.constant(results.front());
    code_.push_back(instruction);
  }

  const Function& find_callee(std::string_view name) const {
    const auto found = module_.functions.find(name);
    if (found == module_.functions.end()) diagnose("call to the unknown function `", name, "`");

    for (const Assembler* frame = this; frame != nullptr; frame = frame->caller_) {
      if (frame->function_.name == name) diagnose("unsupported recursion in `", name, "`");
    }
    return found->second;
  }

  std::vector<Bits> parse_call_parameters() {
    std::vector<Bits> addresses;
    if (!lexer_.accept("(")) return addresses;

    while (!lexer_.accept(")")) {
      const std::string_view name = lexer_.next();
      const auto address = scopes_.find_variable(name);
      if (!address) diagnose("unsupported call argument `", name, "`");
      addresses.push_back(*address);
      lexer_.accept(",");
    }
    return addresses;
  }

  void emit_operation(Statement& statement, Instruction& instruction) {
    const Layout::Mark before_temporaries = layout_.mark();
    std::vector<Operand> operands;
    while (lexer_.peek() != ";") {
      const std::size_t before = operands.size();
      parse_operand(operands);
      statement.operand_sizes.push_back(operands.size() - before);
      lexer_.accept(",");
    }
    layout_.release(before_temporaries);

    instruction.used_bytes = std::exchange(used_bytes_, 0);
    decode(statement, instruction);

    const std::size_t results = statement.has_result ? statement.operand_sizes.at(0) : 0;
    statement.require(results <= instruction.results.size() &&
                      operands.size() - results <= instruction.sources.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      Operand& slot = i < results ? instruction.results[instruction.result_count++]
                                  : instruction.sources[instruction.source_count++];
      slot = operands[i];
    }
    code_.push_back(instruction);
  }

  void parse_operand(std::vector<Operand>& operands) {
    if (lexer_.accept("[")) {
      // A texture's operand has more parts. Its opcode is what should be reported.
      do {
        parse_operand(operands);
        if (lexer_.accept("+")) operands.back().offset = lexer_.next_number();
      } while (lexer_.accept(","));
      lexer_.expect("]");
    } else if (lexer_.accept("{")) {
      do operands.push_back(parse_value());
      while (lexer_.accept(","));
      lexer_.expect("}");
    } else {
      do operands.push_back(parse_value());
      while (lexer_.accept("|"));
    }
  }

  Operand parse_value() {
    if (lexer_.at_number()) return layout_.constant(lexer_.next_number());
    if (lexer_.accept("WARP_SZ")) return layout_.constant(warp_size);
    if (lexer_.accept("_")) return {};

    const bool negated = lexer_.accept("!");
    const std::string_view name = lexer_.next();
    if (auto operand = scopes_.find_register(name)) {
      operand->negated = negated;
      return *operand;
    }
    if (name.starts_with('%')) return read_special_register(name);
    return address_of_variable(name, lexer_.accept("+") ? lexer_.next_number() : 0);
  }

  Operand read_special_register(std::string_view name) {
    Instruction read;
    read.source_text = name;
    read.results[0].row = layout_.add_registers(1);
    decode_special_register(name, read);
    code_.push_back(read);
    return read.results[0];
  }

  Operand address_of_variable(std::string_view name, Bits offset) {
    if (const auto address = scopes_.find_variable(name)) {
      return layout_.constant(*address + offset);
    }

    if (module_.functions.contains(name)) diagnose("unsupported pointer to function `", name, "`");

    const auto found = module_.variables.find(name);
    if (found == module_.variables.end()) diagnose("unsupported PTX operand `", name, "`");

    const Declaration& variable = found->second;
    const bool dynamic = variable.space == Space::shared && variable.size == 0;
    return dynamic ? layout_.dynamic_shared_address(offset)
                   : layout_.constant(layout_.place(variable) + offset);
  }

  const Module& module_;
  const Function& function_;
  Layout& layout_;
  std::vector<Instruction>& code_;
  const Assembler* caller_;
  Scopes scopes_;
  Lexer lexer_;
  std::uint32_t used_bytes_ = 0;  // From a pragma, for the load that follows it.
};

}  // namespace

Program assemble(const Module& module, const Function& kernel,
                 const VariableResolver& resolve_variable) {
  Program program;
  program.max_threads = kernel.max_threads;
  Layout layout(program, resolve_variable);

  std::vector<Bits> arguments(kernel.parameters.size());
  std::transform(kernel.parameters.begin(), kernel.parameters.end(), arguments.begin(),
                 [&](const Declaration& name) { return layout.add_kernel_parameter(name); });

  Assembler(module, kernel, layout, program.code, nullptr).emit_body({}, arguments);
  program.code.emplace_back().flow = Flow::exit;
  layout.finish();
  return program;
}

}  // namespace devsel::sim
