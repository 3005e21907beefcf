#include "interpreter/layout.hpp"

#include <algorithm>

#include "memory/address_space.hpp"

namespace devsel::sim {
namespace {

constexpr std::size_t widest_access = 16;

Bits append_to(std::size_t& size, const Declaration& variable) {
  const std::size_t offset = round_up(size, variable.alignment);
  size = offset + variable.size;
  return offset;
}

}  // namespace

std::uint32_t Layout::add_registers(std::size_t count) {
  const std::uint32_t first = top_.rows;
  top_.rows += static_cast<std::uint32_t>(count);
  program_.register_rows = std::max<std::size_t>(program_.register_rows, top_.rows);
  return first;
}

Operand Layout::constant(Bits value) {
  const Row*& row = constants_[value];
  if (row == nullptr) {
    program_.constants.emplace_back().fill(value);
    row = &program_.constants.back();
  }
  return {.constant = row};
}

Bits Layout::add_kernel_parameter(const Declaration& parameter) {
  const Bits offset = append_to(program_.parameter_bytes, parameter);
  program_.parameters.push_back({offset, parameter.size});
  return window_of(Space::parameter) + offset;
}

Bits Layout::place(const Declaration& variable) {
  if (variable.space == Space::global) return resolve_variable_(variable);

  if (variable.space == Space::shared) {
    const auto [entry, is_new] = shared_offsets_.try_emplace(variable.name);
    if (is_new) entry->second = append_to(program_.static_shared_bytes, variable);
    return entry->second;
  }

  const Bits offset = append_to(top_.local_bytes, variable);
  program_.local_bytes = std::max(program_.local_bytes, top_.local_bytes);
  return variable.space == Space::parameter ? window_of(Space::local) + offset : offset;
}

Operand Layout::dynamic_shared_address(Bits offset) {
  Row& row = program_.constants.emplace_back();
  row.fill(offset);
  dynamic_shared_addresses_.push_back(&row);
  return {.constant = &row};
}

void Layout::finish() {
  if (dynamic_shared_addresses_.empty()) return;

  program_.static_shared_bytes = round_up(program_.static_shared_bytes, widest_access);
  for (Row* row : dynamic_shared_addresses_) row->fill(row->front() + program_.static_shared_bytes);
}

}  // namespace devsel::sim
