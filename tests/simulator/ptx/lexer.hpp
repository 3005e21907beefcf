#pragma once

#include <cstdint>
#include <string_view>

namespace devsel::sim {

/// Splits PTX into directives (`.reg`), words (`ld.global.f32`, `%r1`, `0x10`), quoted strings and
/// single punctuation marks. The token at the end of the text is empty.
class Lexer {
 public:
  explicit Lexer(std::string_view source);

  std::string_view peek() const { return token_; }
  bool at_end() const { return token_.empty(); }

  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);

  /// An integer, or the bits of a hexadecimal float, with any sign before it.
  std::uint64_t next_number();
  bool at_number() const;

  /// Drops the current token and the rest of its line.
  void skip_line();

  /// The text from the current token up to the next `;`, which stays unread.
  std::string_view rest_of_statement() const;
  void skip_to_semicolon();

  /// At `{`: moves past its partner, and gives the whole block without splitting it.
  std::string_view skip_block();

 private:
  void advance();
  void restart_at(const char* position);
  bool skip_comment();

  std::string_view token_;
  std::string_view rest_;
};

}  // namespace devsel::sim
