#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <devsel/core/dtype.hpp>
#include <devsel/io/common/little_endian.hpp>
#include <devsel/io/pickle/value.hpp>

// Recognises the numbers in a pickle. NumPy's count too, since a checkpoint's loss is often one.

namespace devsel::detail::io::torch {

/// A bool, an int64 or a float64.
struct NumberRecord {
  DType dtype;
  std::uint64_t bits;
};

inline NumberRecord real_number(double value) {
  return {DType::float64, std::bit_cast<std::uint64_t>(value)};
}

/// Protocol 2 has no opcode for bytes, so it stores them as Latin-1 text that is to be encoded.
inline std::string bytes_of_number(const pickle::Value& value) {
  constexpr std::size_t too_long = 18;
  if (value.maker_name() != "_codecs.encode") return value.text.substr(0, too_long);

  std::string bytes;
  int lead = 0;
  for (const char unit : (*value.arguments)[0].text.substr(0, too_long)) {
    const bool is_lead = (unit & 0xC0) == 0xC0;
    if (!is_lead) bytes += static_cast<char>(unit | lead);
    lead = is_lead ? (unit & 1) << 6 : 0;
  }
  return bytes;
}

/// The arguments are a dtype, which was made from a code such as "f8", and the bytes.
inline std::optional<NumberRecord> numpy_number(const pickle::Value& arguments) {
  const pickle::Value& dtype = arguments[0];
  if (dtype.maker_name() != "numpy.dtype" || dtype.state == nullptr) return {};

  const std::string& code = (*dtype.arguments)[0].text;
  const std::string bytes = bytes_of_number(arguments[1]);
  const bool is_whole = code.size() == 2 && code[1] - '0' == static_cast<int>(bytes.size());
  if (!is_whole || bytes.empty() || bytes.size() > 8 || (*dtype.state)[1].is_string(">")) return {};

  const std::uint64_t bits = from_little_endian(bytes);
  if (code == "b1") return NumberRecord{DType::boolean, bits != 0};
  if (code == "f2")
    return real_number(float{std::bit_cast<Half>(static_cast<std::uint16_t>(bits))});
  if (code == "f4") return real_number(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  if (code == "f8") return NumberRecord{DType::float64, bits};
  if (code[0] == 'u' && bits >> 63 == 0) return NumberRecord{DType::int64, bits};
  if (code[0] != 'i') return {};
  return NumberRecord{DType::int64, static_cast<std::uint64_t>(sign_extended(bits, bytes.size()))};
}

inline std::optional<NumberRecord> read_number(const pickle::Value& value) {
  const auto bits = static_cast<std::uint64_t>(value.integer);
  if (value.is(pickle::Kind::boolean)) return NumberRecord{DType::boolean, bits};
  if (value.is(pickle::Kind::integer)) return NumberRecord{DType::int64, bits};
  if (value.is(pickle::Kind::real)) return real_number(value.real);

  const std::string_view maker = value.maker_name();
  if (maker == "numpy.core.multiarray.scalar" || maker == "numpy._core.multiarray.scalar") {
    return numpy_number(*value.arguments);
  }
  return {};
}

}  // namespace devsel::detail::io::torch
