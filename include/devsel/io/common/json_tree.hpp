#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <charconv>
#include <variant>

#include <devsel/io/common/json_reader.hpp>

namespace devsel::detail::io {

/// A JSON document as a tree, for a file whose parts refer to one another. An accessor rejects the
/// file if the value is of another kind. The file must outlive it.
class Json {
 public:
  using Items = std::vector<Json>;
  using Members = std::vector<std::pair<std::string, Json>>;

  /// Four times what the graph of a model with 100,000 nodes has.
  static constexpr std::size_t max_values = std::size_t{1} << 24;

  static Json parse(const InputFile& file, std::string_view text) {
    JsonReader reader{file, text};
    std::size_t count = 0;
    Json root{file, reader, count};
    reader.expect_end();
    return root;
  }

  bool is_null() const { return value_.index() == 0; }
  bool is_text() const { return std::holds_alternative<std::string>(value_); }

  bool flag() const { return as<bool>("true or false"); }
  std::int64_t integer() const { return as<std::int64_t>("an integer"); }
  const std::string& text() const { return as<std::string>("a string"); }
  const Items& items() const { return as<Items>("a list"); }
  const Members& members() const { return as<Members>("an object"); }

  double real() const {
    const auto* whole = std::get_if<std::int64_t>(&value_);
    return whole != nullptr ? static_cast<double>(*whole) : as<double>("a number");
  }

  /// Null if the member is absent, or is null.
  const Json* find(std::string_view key) const {
    const auto found = std::ranges::find(members(), key, &Members::value_type::first);
    return found == members().end() || found->second.is_null() ? nullptr : &found->second;
  }

  const Json& operator[](std::string_view key) const {
    const Json* member = find(key);
    if (member == nullptr) file_->reject("its JSON lacks the key {}", excerpt(key));
    return *member;
  }

  /// The key and the value of an object with one member, which is how a union is written.
  const Members::value_type& choice() const {
    if (members().size() != 1)
      file_->reject("its JSON has {} keys where one belongs", members().size());
    return members().front();
  }

  const InputFile& file() const { return *file_; }

 private:
  Json(const InputFile& file, JsonReader& reader, std::size_t& count) : file_{&file} {
    if (++count > max_values) file.reject("its JSON has more than {} values", max_values);

    if (reader.next_is("{")) {
      auto& members = value_.emplace<Members>();
      reader.object(
          [&](const std::string& key) { members.emplace_back(key, Json{file, reader, count}); });
    } else if (reader.next_is("[")) {
      auto& items = value_.emplace<Items>();
      reader.array([&] { items.push_back(Json{file, reader, count}); });
    } else if (reader.next_is("\"")) {
      value_ = reader.string();
    } else if (const std::optional<bool> flag = reader.accept_flag()) {
      value_ = *flag;
    } else if (!reader.accept_null()) {
      read_number(reader.number());
    }
  }

  void read_number(std::string_view text) {
    if (const std::optional<std::int64_t> whole = parse_integer(text)) {
      value_ = *whole;
    } else if (std::from_chars(text.data(), text.data() + text.size(), value_.emplace<double>())
                   .ec != std::errc{}) {
      file_->reject("its JSON has the number {}, which is out of range", excerpt(text));
    }
  }

  template <class T>
  const T& as(const char* expected) const {
    const T* value = std::get_if<T>(&value_);
    if (value == nullptr)
      file_->reject("its JSON has another kind of value where {} belongs", expected);
    return *value;
  }

  const InputFile* file_;
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Items, Members> value_;
};

}  // namespace devsel::detail::io
