#pragma once

#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <devsel/io/common/recognition.hpp>
#include <devsel/io/parquet/arrow.hpp>
#include <devsel/io/parquet/columns.hpp>
#include <devsel/io/parquet/range_index.hpp>
#include <devsel/platform/utf8_path.hpp>

namespace devsel::detail::io::parquet {

/// The chosen columns of a file, in batches of rows.
class Reader {
 public:
  Reader(const std::filesystem::path& path, const Names& names, const Names& categories)
      : file_{"load_parquet", path} {
    if (const std::string head = file_.text(0, head_size); !head.starts_with("PAR1"))
      reject_wrong_format("a Parquet file", file_, head, "it does not start with \"PAR1\"");

    open(path);
    check_row_counts();
    index_ = find_named_range_index(file_, *metadata());
    columns_ = choose_columns(file_, fields(), names, categories);

    // Each batch of categories brings the whole dictionary again.
    const bool has_categories = std::ranges::count(columns_, Kind::category, &Column::kind) > 0;
    arrow_->set_batch_size(has_categories ? 256 * cached_rows : cached_rows);
  }

  const InputFile& file() const { return file_; }
  const std::vector<Column>& columns() const { return columns_; }
  std::int64_t rows() const { return metadata()->num_rows(); }

  /// Calls `use(position, array)` with each column of each batch, for exactly `rows()` rows.
  void read(const auto& use) const {
    std::vector<int> leaves;
    leaves.reserve(columns_.size());
    for (const Column& column : columns_) {
      if (column.index != not_stored) leaves.push_back(column.index);
    }
    std::ranges::sort(leaves);
    leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());

    std::int64_t done = 0;
    for (int group = 0; group < arrow_->num_row_groups(); ++group) {
      const auto batches = checked(file_, arrow_->GetRecordBatchReader({group}, leaves));
      while (const auto batch = checked(file_, batches->Next())) {
        check(file_, batch->Validate());
        if (batch->num_rows() > rows() - done) reject_row_count("more");

        for (std::int64_t first = 0; first < batch->num_rows(); first += cached_rows)
          visit_columns(*batch->Slice(first, cached_rows), done + first, leaves, use);
        done += batch->num_rows();
      }
    }
    if (done < rows()) reject_row_count("fewer");
  }

 private:
  /// So many rows of the result stay in the cache while one column after another is written.
  static constexpr std::int64_t cached_rows = 4096;
  static constexpr int not_stored = -1;

  std::shared_ptr<::parquet::FileMetaData> metadata() const {
    return arrow_->parquet_reader()->metadata();
  }

  /// Those of the file, and then a range index unless a column repeats it.
  Fields fields() const {
    Fields fields = arrow_->manifest().schema_fields;
    const auto name_of = [](const auto& field) { return field.field->name(); };
    if (index_ && std::ranges::count(fields, index_->name, name_of) == 0) {
      fields.emplace_back().field = arrow::field(index_->name, arrow::int64());
      fields.back().column_index = not_stored;
    }
    return fields;
  }

  /// The result is allocated before a row is read, so a damaged count must be found first.
  void check_row_counts() const {
    std::int64_t remaining = rows();
    for (int group = 0; group < arrow_->num_row_groups() && remaining >= 0; ++group)
      remaining -= std::max<std::int64_t>(metadata()->RowGroup(group)->num_rows(), 0);
    if (remaining != 0) reject_row_count(remaining < 0 ? "more" : "fewer");
  }

  [[noreturn]] void reject_row_count(const char* comparison) const {
    file_.reject("it has {} rows than the {} that it declares", comparison, rows());
  }

  void visit_columns(const arrow::RecordBatch& batch, std::int64_t first_row,
                     const std::vector<int>& leaves, const auto& use) const {
    for (std::size_t position = 0; position < columns_.size(); ++position) {
      if (index_ && columns_[position].index == not_stored) {
        use(position, index_->values(first_row, batch.num_rows()));
        continue;
      }
      const auto leaf = std::ranges::lower_bound(leaves, columns_[position].index);
      use(position, *batch.column(static_cast<int>(leaf - leaves.begin())));
    }
  }

  void open(const std::filesystem::path& path) {
    ::parquet::ReaderProperties pages;
    pages.set_page_checksum_verification(true);
    pages.enable_buffered_stream();

    // Arrow allocates a name or a list before it reads it, and none is longer than the file.
    const auto within_file = [&](std::int32_t limit) {
      return std::cmp_less(file_.size(), limit) ? static_cast<std::int32_t>(file_.size()) : limit;
    };
    pages.set_thrift_string_size_limit(within_file(pages.thrift_string_size_limit()));
    pages.set_thrift_container_size_limit(within_file(pages.thrift_container_size_limit()));

    ::parquet::ArrowReaderProperties arrays;
    arrays.set_pre_buffer(false);

    ::parquet::arrow::FileReaderBuilder builder;
    check(file_, builder.OpenFile(to_utf8(path), /*memory_map=*/false, pages));
    arrow_ = checked(file_, builder.properties(arrays)->Build());
  }

  InputFile file_;
  std::optional<RangeIndex> index_;
  std::vector<Column> columns_;
  std::unique_ptr<::parquet::arrow::FileReader> arrow_;
};

}  // namespace devsel::detail::io::parquet
