#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <devsel/graph/passes/mode.hpp>
#include <devsel/graph/pt2/formulas.hpp>
#include <devsel/graph/pt2/graph_reader.hpp>
#include <devsel/graph/pt2/output_names.hpp>
#include <devsel/graph/pt2/program_reader.hpp>

namespace devsel::detail::graph::pt2 {

class ProgramReader {
 public:
  explicit ProgramReader(const Json& model)
      : model_{model},
        module_{model["graph_module"]},
        reader_{module_["graph"], program_.graph, problems_} {}

  Program read() && {
    for (const Json& spec : module_["signature"]["input_specs"].items()) read_input(spec);
    for (const Weight& weight : program_.weights) program_.graph.inputs.push_back(weight.slot);
    for (const SlotIndex slot : callers_slots_) program_.graph.inputs.push_back(slot);
    read_ranges();
    read_guards();

    reader_.read_nodes();
    read_outputs();
    finish(program_.graph, problems_);
    problems_.throw_if_any(model_.file());

    program_.training_node = find_training_node(program_.graph);
    return std::move(program_);
  }

 private:
  void read_input(const Json& spec) {
    using enum Weight::Kind;
    const auto& [kind, fields] = spec.choice();
    if (kind == "parameter") {
      add_weight(fields, "parameter_name", parameter);
    } else if (kind == "buffer") {
      add_weight(fields, "buffer_name", fields["persistent"].flag() ? buffer : unsaved);
    } else if (kind == "tensor_constant") {
      add_weight(fields, "tensor_constant_name", unsaved);
    } else if (kind == "user_input") {
      add_callers_input(fields["arg"]);
    } else if (kind == "constant_input") {
      note_constant(fields["value"]);
    } else {
      model_.file().reject("the model takes a {}, which only Python can supply", io::excerpt(kind));
    }
  }

  void add_weight(const Json& fields, const char* name_key, Weight::Kind kind) {
    const std::string& name = fields[name_key].text();
    program_.weights.push_back({name, kind, reader_.declare_tensor(fields["arg"]["name"].text())});
    updatable_[name] = program_.weights.back().slot;
  }

  void add_callers_input(const Json& argument) {
    const std::optional<SlotIndex> index = reader_.declare(argument);
    if (!index) return note_constant(argument);

    const Slot& slot = program_.graph.slots[*index];
    Input input{slot.name, slot.dtype, {}, !slot.is_tensor};
    if (slot.is_tensor) {
      for (const Json& size :
           reader_.record_of(argument["as_tensor"]["name"].text())["sizes"].items()) {
        input.sizes.push_back(read_size(size));
        variables_.insert(size_variable(input.name, std::ssize(input.sizes) - 1));
      }
    } else {
      variables_.insert(input.name);
    }
    callers_slots_.push_back(*index);
    program_.signature.inputs.push_back(std::move(input));
  }

  void note_constant(const Json& value) {
    if (value.find("as_none") != nullptr || value.find("as_string") != nullptr) return;
    program_.constant_positions.insert(callers_slots_.size() + program_.constant_positions.size());
  }

  Expression read_size(const Json& size) {
    if (const Json* fixed = size.find("as_int")) return {{}, fixed->integer()};

    const std::string& text = size["as_expr"]["expr_str"].text();
    std::optional<Expression> formula = FormulaParser::parse(text);
    if (!formula)
      model_.file().reject("an input has the size {}, which devsel cannot read", io::excerpt(text));
    if (const std::string* variable = formula->variable())
      program_.signature.ranges[*variable] = {};
    return std::move(*formula);
  }

  void read_ranges() {
    for (const auto& [name, stated] : model_["range_constraints"].members()) {
      const auto range = program_.signature.ranges.find(name);
      if (range == program_.signature.ranges.end()) continue;

      // PyTorch traces as if a size were at least 2, and then admits any.
      const Json* least = stated.find("min_val");
      if (least != nullptr && least->integer() > 2) range->second.least = least->integer();
      if (const Json* most = stated.find("max_val")) range->second.most = most->integer();
    }
  }

  /// Rewrites the guard's variables to the inputs' names, and returns whether it found them all. A
  /// keyword that `**kwargs` took is known by its own name.
  bool resolve(Expression& formula) const {
    if (formula.is_variable() && !variables_.contains(formula.name)) {
      formula.name.erase(0, formula.name.find('_') + 1);
      return variables_.contains(formula.name);
    }
    return std::ranges::all_of(formula.operands, [&](Expression& part) { return resolve(part); });
  }

  void read_guards() {
    const Json* guards = model_.find("guards_code");
    if (guards == nullptr) return;

    for (const Json& guard : guards->items()) {
      const std::string& text = guard.text();
      const bool is_about_layout =
          io::contains(text, ".stride()") || io::contains(text, ".storage_offset()");
      if (is_about_layout) continue;

      std::optional<Expression> condition = FormulaParser::parse(text);
      if (condition && resolve(*condition)) {
        program_.signature.guards.push_back({std::move(*condition), printable(text)});
      } else if (io::contains(text, ".size()")) {
        problems_.add("it holds only where " + printable(text) +
                          ", which devsel cannot check; export it with fixed sizes",
                      "");
      }
    }
  }

  void read_outputs() {
    const std::vector<std::string> names = output_names(module_);
    std::size_t position = 0;
    for (const Json& spec : module_["signature"]["output_specs"].items()) {
      const auto& [kind, fields] = spec.choice();
      if (kind == "user_output") {
        add_output(reader_.read_argument(fields["arg"]),
                   position < names.size() ? names[position] : std::to_string(position));
        ++position;
      } else if (kind == "user_input_mutation") {
        add_update(reader_.named(fields["user_input_name"].text()), fields, std::nullopt);
      } else if (kind == "buffer_mutation" || kind == "parameter_mutation") {
        const auto target = updatable_.find(
            fields[kind == "buffer_mutation" ? "buffer_name" : "parameter_name"].text());
        if (target == updatable_.end())
          model_.file().reject("the graph updates a tensor that it does not have");
        add_update({{}, target->second}, fields, false);
      } else {
        problems_.add(fmt::format("it gives a {}; export only the forward pass", io::excerpt(kind)),
                      "");
      }
    }
  }

  void add_output(Argument value, std::string name) {
    if (!value.slot &&
        (value.constant.is_none() || value.constant.get_if<std::string>() != nullptr))
      return;
    program_.graph.outputs.push_back(std::move(value));
    program_.output_names.push_back(std::move(name));
  }

  /// A graph without in-place ops gives a tensor's new values as an output.
  void add_update(const Argument& target, const Json& fields, std::optional<bool> grad_mode) {
    Node copy{"aten.copy_.default"};
    copy.grad_mode = grad_mode;
    reader_.add_node(std::move(copy),
                     {{"self", target}, {"src", reader_.named(fields["arg"]["name"].text())}});
  }

  const Json& model_;
  const Json& module_;
  Program program_;
  Problems problems_;
  GraphReader reader_;

  std::vector<SlotIndex> callers_slots_;
  std::map<std::string, SlotIndex> updatable_;
  std::set<std::string> variables_;  ///< Those that a guard may use.
};

DEVSEL_INLINE Program read_program(const Json& model) {
  constexpr std::int64_t supported = 8;
  const std::int64_t major = model["schema_version"]["major"].integer();
  if (major != supported) {
    model.file().reject(
        "it has version {} of PyTorch's export schema, and devsel reads version {}, which PyTorch "
        "2.13 writes",
        major, supported);
  }
  return ProgramReader{model}.read();
}

}  // namespace devsel::detail::graph::pt2
