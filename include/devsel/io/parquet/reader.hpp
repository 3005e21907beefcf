#pragma once

#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <devsel/io/common/recognition.hpp>
#include <devsel/io/parquet/arrow.hpp>
#include <devsel/io/parquet/columns.hpp>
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
    columns_ = choose_columns(file_, arrow_->manifest().schema_fields, names, categories);

    // Each batch of categories brings the whole dictionary again.
    const bool has_categories = std::ranges::count(columns_, Kind::category, &Column::kind) > 0;
    arrow_->set_batch_size(has_categories ? 256 * cached_rows : cached_rows);
  }

  const InputFile& file() const { return file_; }
  const std::vector<Column>& columns() const { return columns_; }
  std::int64_t rows() const { return arrow_->parquet_reader()->metadata()->num_rows(); }

  /// Calls `use(position, array)` with each column of each batch, for exactly `rows()` rows.
  void read(const auto& use) const {
    std::vector<int> leaves;
    leaves.reserve(columns_.size());
    for (const Column& column : columns_) leaves.push_back(column.index);
    std::ranges::sort(leaves);
    leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());

    std::int64_t remaining = rows();
    for (int group = 0; group < arrow_->num_row_groups(); ++group) {
      const auto batches = checked(file_, arrow_->GetRecordBatchReader({group}, leaves));
      while (const auto batch = checked(file_, batches->Next())) {
        check(file_, batch->Validate());
        remaining -= batch->num_rows();
        if (remaining < 0) file_.reject("it has more rows than the {} that it declares", rows());

        for (std::int64_t first = 0; first < batch->num_rows(); first += cached_rows)
          visit_columns(*batch->Slice(first, cached_rows), leaves, use);
      }
    }
    if (remaining != 0) file_.reject("it has fewer rows than the {} that it declares", rows());
  }

 private:
  /// So many rows of the result stay in the cache while one column after another is written.
  static constexpr std::int64_t cached_rows = 4096;

  void visit_columns(const arrow::RecordBatch& batch, const std::vector<int>& leaves,
                     const auto& use) const {
    for (std::size_t position = 0; position < columns_.size(); ++position) {
      const auto leaf = std::ranges::lower_bound(leaves, columns_[position].index);
      use(position, *batch.column(static_cast<int>(leaf - leaves.begin())));
    }
  }

  void open(const std::filesystem::path& path) {
    ::parquet::ReaderProperties pages;
    pages.set_page_checksum_verification(true);
    pages.enable_buffered_stream();

    ::parquet::ArrowReaderProperties arrays;
    arrays.set_pre_buffer(false);

    ::parquet::arrow::FileReaderBuilder builder;
    check(file_, builder.OpenFile(to_utf8(path), /*memory_map=*/false, pages));
    arrow_ = checked(file_, builder.properties(arrays)->Build());
  }

  InputFile file_;
  std::vector<Column> columns_;
  std::unique_ptr<::parquet::arrow::FileReader> arrow_;
};

}  // namespace devsel::detail::io::parquet
