#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/graph/passes/mode.hpp>
#include <devsel/graph/pt2/containers.hpp>
#include <devsel/graph/pt2/graph_reader.hpp>
#include <devsel/graph/pt2/program_reader.hpp>
#include <devsel/graph/pt2/signature_reader.hpp>

namespace devsel::detail::graph::pt2 {

class ProgramReader {
 public:
  explicit ProgramReader(const Json& model)
      : model_{model},
        module_{model["graph_module"]},
        containers_{module_},
        reader_{module_["graph"], program_.graph, problems_},
        integers_{by_key(module_["graph"]["sym_int_values"])} {}

  Program read() && {
    for (const Json& spec : module_["signature"]["input_specs"].items()) read_input(spec);
    for (const Weight& weight : program_.weights) program_.graph.inputs.push_back(weight.slot);
    for (const SlotIndex slot : callers_slots_) program_.graph.inputs.push_back(slot);
    program_.signature = std::move(signature_).finish(model_, containers_, problems_);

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
    if (!updatable_.try_emplace(name, program_.weights.back().slot).second)
      model_.file().reject("it has two tensors named {}", io::excerpt(name));
  }

  void add_callers_input(const Json& argument) {
    const std::optional<SlotIndex> index = reader_.declare(argument);
    if (!index) return note_constant(argument);

    const Slot& slot = program_.graph.slots[*index];
    Input input{slot.name, slot.dtype, {}, !slot.is_tensor};
    if (slot.is_tensor) {
      input.sizes = read_sizes(reader_.record_of(argument["as_tensor"]["name"].text()));
    } else if (const auto found = integers_.find(slot.name); found != integers_.end()) {
      input.sizes.push_back(read_size(*found->second));
    }
    callers_slots_.push_back(*index);
    signature_.add(std::move(input));
  }

  void note_constant(const Json& value) {
    signature_.add_constant(value);
    if (value.find("as_none") != nullptr || value.find("as_string") != nullptr) return;
    program_.constant_positions.insert(callers_slots_.size() + program_.constant_positions.size());
  }

  void read_outputs() {
    const std::vector<std::string> names = containers_.output_names();
    std::size_t position = 0;
    for (const Json& spec : module_["signature"]["output_specs"].items()) {
      const auto& [kind, fields] = spec.choice();
      if (kind == "user_output") {
        add_output(fields["arg"],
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

  void add_output(const Json& argument, std::string name) {
    Argument value = reader_.read_argument(argument);
    const Value& constant = value.constant;
    if (!value.slot && (constant.is_none() || constant.get_if<std::string>() != nullptr)) return;

    DType dtype = constant.get_if<double>() != nullptr ? DType::float64 : DType::int64;
    if (constant.get_if<bool>() != nullptr) dtype = DType::boolean;
    if (value.slot) dtype = program_.graph.slots[*value.slot].dtype;

    // Remembered, since a file could return one tensor, with a long record, many times.
    const Json* tensor = argument.find("as_tensor");
    const Json* record = tensor != nullptr ? &reader_.record_of((*tensor)["name"].text()) : nullptr;
    const auto [sizes, is_new] = output_sizes_.try_emplace(record);
    if (is_new && record != nullptr) sizes->second = read_sizes(*record);

    program_.output_types.push_back(printable(describe(dtype, sizes->second)));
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
  Containers containers_;
  Program program_;
  Problems problems_;
  GraphReader reader_;
  SignatureReader signature_;

  std::vector<SlotIndex> callers_slots_;
  std::map<std::string, SlotIndex> updatable_;
  std::map<std::string_view, const Json*> integers_;
  std::map<const Json*, std::vector<Size>> output_sizes_;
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
  try {
    return ProgramReader{model}.read();
  } catch (const FormatError&) {
    throw;
  } catch (const Error& error) {
    // Such as text where an op takes a number.
    model.file().reject("its graph is damaged: {}", error.what());
  }
}

}  // namespace devsel::detail::graph::pt2
