#include "arguments.hpp"

#include <algorithm>
#include <cmath>

namespace opinfo {

void Value::refuse() const { throw Inexpressible("`" + name + "` of type " + type); }

std::int64_t Value::integer() const {
  if (type == "int" || type == "bool") return whole;
  if (type != "float" || number != std::trunc(number)) refuse();
  return static_cast<std::int64_t>(number);
}

double Value::real() const { return type == "float" ? number : static_cast<double>(integer()); }

std::vector<std::int64_t> Value::integers() const {
  if (!is_sequence() && !is_none()) return {integer()};

  std::vector<std::int64_t> all;
  for (const Value& item : items) all.push_back(item.integer());
  return all;
}

const Value& Arguments::operator[](const char* name) const {
  for (const Value& value : all_->items) {
    if (value.name != name) continue;
    value.was_read = true;
    return value;
  }
  throw std::logic_error(std::string{"the row's signature lacks "} + name);
}

ds::Tensor<std::int64_t> Arguments::indices(const char* name) const {
  return (*this)[name].as<std::int64_t>();
}

ds::Tensor<bool> Arguments::mask(const char* name) const { return (*this)[name].as<bool>(); }

std::optional<std::int64_t> Arguments::optional_integer(const char* name) const {
  return has(name) ? std::optional{integer(name)} : std::nullopt;
}

std::optional<double> Arguments::optional_real(const char* name) const {
  return has(name) ? std::optional{real(name)} : std::nullopt;
}

int Arguments::position_of(const char* name, std::initializer_list<std::string_view> names) const {
  const Value& value = (*this)[name];
  if (value.type != "str") value.refuse();

  const auto* found = std::find(names.begin(), names.end(), value.text);
  if (found == names.end()) throw Inexpressible("`" + value.name + "` of " + value.text);
  return static_cast<int>(found - names.begin());
}

}  // namespace opinfo
