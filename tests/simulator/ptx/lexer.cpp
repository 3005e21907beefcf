#include "ptx/lexer.hpp"

#include <algorithm>
#include <charconv>

#include "machine/diagnosis.hpp"

namespace devsel::sim {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_character(char c) {
  const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  return letter || is_digit(c) || c == '_' || c == '$' || c == '%';
}

/// The length up to and including `mark`, or the whole length if it is missing.
std::size_t length_through(std::string_view source, std::string_view mark, std::size_t from = 0) {
  const std::size_t found = source.find(mark, from);
  return found == std::string_view::npos ? source.size() : found + mark.size();
}

std::size_t token_length(std::string_view source) {
  if (source.empty()) return 0;
  if (source[0] == '"') return length_through(source, "\"", 1);

  // Inline assembly writes `.reg.b16`, so a dot ends a directive but not a word.
  const bool directive = source[0] == '.';
  if (!directive && !is_name_character(source[0])) return 1;

  std::size_t length = 1;
  while (length < source.size()) {
    if (is_name_character(source[length]) || (source[length] == '.' && !directive)) {
      length += 1;
    } else if (source.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return length;
}

std::uint64_t parse_unsigned(std::string_view token) {
  std::string_view digits = token;
  if (digits.ends_with('U')) digits.remove_suffix(1);

  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const char prefix = digits[1];
    base = is_digit(prefix) ? 8 : prefix == 'b' || prefix == 'B' ? 2 : 16;
    digits.remove_prefix(base == 8 ? 1 : 2);
  }

  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc{} || end != digits.end() || token.find('.') != std::string_view::npos) {
    diagnose("unsupported PTX number `", token, "`");
  }
  return value;
}

}  // namespace

Lexer::Lexer(std::string_view source) : rest_(source) { advance(); }

std::string_view Lexer::next() {
  if (at_end()) diagnose("the PTX ends in the middle of a statement");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) {
    diagnose("unsupported PTX syntax: expected `", token, "`, not `", token_, "`");
  }
}

std::uint64_t Lexer::next_number() {
  const bool negative = accept("-");
  const std::uint64_t magnitude = parse_unsigned(next());
  return negative ? -magnitude : magnitude;
}

bool Lexer::at_number() const { return !at_end() && (is_digit(token_[0]) || token_ == "-"); }

void Lexer::skip_line() { restart_at(rest_.data() + length_through(rest_, "\n")); }

std::string_view Lexer::rest_of_statement() const {
  const std::string_view remaining(token_.data(), token_.size() + rest_.size());
  return remaining.substr(0, remaining.find(';'));
}

void Lexer::skip_to_semicolon() { restart_at(token_.data() + rest_of_statement().size()); }

std::string_view Lexer::skip_block() {
  const char* start = token_.begin();
  for (int depth = 1; depth > 0;) {
    if (rest_.empty()) diagnose("the PTX ends in the middle of a block");
    if (rest_[0] == '/' && skip_comment()) continue;
    if (rest_[0] == '{') ++depth;
    if (rest_[0] == '}') --depth;
    rest_.remove_prefix(1);
  }

  const std::string_view block(start, rest_.begin());
  advance();
  return block;
}

void Lexer::advance() {
  do {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  } while (skip_comment());

  token_ = rest_.substr(0, token_length(rest_));
  rest_.remove_prefix(token_.size());
}

void Lexer::restart_at(const char* position) {
  rest_ = {position, rest_.data() + rest_.size()};
  advance();
}

bool Lexer::skip_comment() {
  const bool to_end_of_line = rest_.starts_with("//");
  if (!to_end_of_line && !rest_.starts_with("/*")) return false;
  rest_.remove_prefix(length_through(rest_, to_end_of_line ? "\n" : "*/", 2));
  return true;
}

}  // namespace devsel::sim
