#include "ptx/statement.hpp"

#include <algorithm>

#include "machine/diagnosis.hpp"

namespace devsel::sim {

Statement::Statement(std::string_view mnemonic)
    : mnemonic_(mnemonic), opcode_(mnemonic.substr(0, mnemonic.find('.'))) {
  for (std::string_view rest = mnemonic.substr(opcode_.size()); !rest.empty();) {
    rest.remove_prefix(1);
    modifiers_.push_back(rest.substr(0, rest.find('.')));
    rest.remove_prefix(modifiers_.back().size());
  }
}

bool Statement::is_one_of(std::initializer_list<std::string_view> opcodes) const {
  return std::find(opcodes.begin(), opcodes.end(), opcode_) != opcodes.end();
}

bool Statement::take(std::string_view modifier) {
  const auto found = std::find(modifiers_.begin(), modifiers_.end(), modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<std::size_t> Statement::take_one_of(std::initializer_list<std::string_view> choices) {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (take(choices.begin()[i])) return i;
  }
  return std::nullopt;
}

void Statement::ignore(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) take(modifier);
}

bool Statement::precedes(std::string_view first, std::string_view second) const {
  return mnemonic_.find(text(".", first)) < mnemonic_.find(text(".", second));
}

Type Statement::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const auto type = type_named(modifier)) {
      take(modifier);
      return *type;
    }
  }
  diagnose("unsupported PTX type in `", mnemonic_, "`");
}

bool Statement::has_floating_type() const {
  return std::any_of(modifiers_.begin(), modifiers_.end(), [](std::string_view modifier) {
    const auto type = type_named(modifier);
    return type && type->is_floating();
  });
}

void Statement::require(bool supported) const {
  if (!supported) diagnose("unsupported PTX instruction `", mnemonic_, "`");
}

void Statement::require_no_modifiers_left() const {
  if (modifiers_.empty()) return;
  diagnose("unsupported PTX modifier `.", modifiers_.front(), "` in `", mnemonic_, "`");
}

}  // namespace devsel::sim
