#pragma once

#include <arrow/array.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/metadata.h>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/io/common/json_reader.hpp>

// pandas stores an index of evenly spaced integers only as a note in the file's metadata.

namespace devsel::detail::io::parquet {

struct RangeIndex {
  std::string name;
  std::int64_t start = 0;
  std::int64_t stop = 0;
  std::int64_t step = 0;

  /// Unsigned, since the distance between the ends may be beyond int64.
  std::uint64_t length() const {
    if (step == 0 || (step > 0 ? start >= stop : start <= stop)) return 0;
    const auto distance = [&](std::uint64_t from, std::uint64_t to) {
      return step > 0 ? to - from : from - to;
    };
    return ((distance(wrapping(start), wrapping(stop)) - 1) / distance(0, wrapping(step))) + 1;
  }

  arrow::Int64Array values(std::int64_t first, std::int64_t count) const {
    std::vector<std::int64_t> numbers(static_cast<std::size_t>(count));
    for (std::uint64_t row = wrapping(first); std::int64_t& number : numbers)
      number = static_cast<std::int64_t>(wrapping(start) + (row++ * wrapping(step)));
    return {count, arrow::Buffer::FromVector(std::move(numbers))};
  }
};

inline RangeIndex read_range(JsonReader& json) {
  RangeIndex range;
  const auto integer = [&] { return parse_integer(json.number()).value_or(0); };
  json.object([&](const std::string& key) {
    if (key == "name" && json.next_is("\"")) {
      range.name = json.string();
    } else if (key == "start") {
      range.start = integer();
    } else if (key == "stop") {
      range.stop = integer();
    } else if (key == "step") {
      range.step = integer();
    } else {
      json.skip_value();
    }
  });
  return range;
}

/// As in pandas, a note does not count once another program has changed the number of rows.
inline std::optional<RangeIndex> find_named_range_index(const InputFile& file,
                                                        const ::parquet::FileMetaData& metadata) {
  if (!metadata.key_value_metadata()) return std::nullopt;
  const std::string notes = metadata.key_value_metadata()->Get("pandas").ValueOr("");

  // The other notes are left unread, since Python may write NaN there, which is not JSON.
  constexpr std::string_view key = R"("index_columns":)";
  const std::size_t place = notes.find(key);
  if (place == std::string::npos) return std::nullopt;

  RangeIndex range;
  JsonReader json{file, std::string_view{notes}.substr(place + key.size())};
  json.array([&] {
    if (!json.next_is("{")) return json.skip_value();
    range = read_range(json);
  });
  if (range.name.empty() || std::cmp_not_equal(range.length(), metadata.num_rows()))
    return std::nullopt;
  return range;
}

}  // namespace devsel::detail::io::parquet
