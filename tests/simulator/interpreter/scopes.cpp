#include "interpreter/scopes.hpp"

#include <charconv>
#include <utility>

#include "machine/diagnosis.hpp"

namespace devsel::sim {
namespace {

template <class T>
std::optional<T> look_up(const std::map<std::string_view, T>& names, std::string_view name) {
  const auto found = names.find(name);
  if (found == names.end()) return std::nullopt;
  return found->second;
}

}  // namespace

void Scopes::open() { scopes_.emplace_back().mark = layout_.mark(); }

void Scopes::close() {
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  layout_.release(scope.mark);

  for (const Branch& branch : scope.branches) {
    if (const auto target = look_up(scope.labels, branch.label)) {
      code_[branch.instruction].target = static_cast<std::uint32_t>(*target);
    } else if (scopes_.empty()) {
      diagnose("branch to the unknown PTX label `", branch.label, "`");
    } else {
      scopes_.back().branches.push_back(branch);
    }
  }
}

Operand Scopes::add_registers(std::size_t count, Type type) {
  return {.row = layout_.add_registers(count), .is_predicate = type.kind == TypeKind::predicate};
}

void Scopes::declare_registers(std::string_view prefix, std::size_t count, Type type) {
  scopes_.back().register_families[prefix] = add_registers(count, type);
}

void Scopes::declare_register(std::string_view name, Type type) {
  scopes_.back().registers[name] = add_registers(1, type);
}

void Scopes::declare_variable(std::string_view name, Bits address) {
  scopes_.back().variables[name] = address;
}

void Scopes::declare_label(std::string_view name) { scopes_.back().labels[name] = code_.size(); }

void Scopes::branch_to(std::string_view label) {
  scopes_.back().branches.push_back({code_.size(), label});
}

std::optional<Operand> Scopes::find_register(std::string_view name) const {
  const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const bool numbered = prefix.size() < name.size();
  std::uint32_t number = 0;
  std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);

  for (std::size_t depth = scopes_.size(); depth-- > 0;) {
    const Scope& scope = scopes_[depth];
    if (const auto named = look_up(scope.registers, name)) return named;

    if (auto member = look_up(scope.register_families, prefix); numbered && member) {
      member->row += number;
      return member;
    }
  }
  return std::nullopt;
}

std::optional<Bits> Scopes::find_variable(std::string_view name) const {
  for (std::size_t depth = scopes_.size(); depth-- > 0;) {
    if (const auto address = look_up(scopes_[depth].variables, name)) return address;
  }
  return std::nullopt;
}

}  // namespace devsel::sim
