#pragma once

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/schema.h>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/text.hpp>

// Which columns are read, and as what.

namespace devsel::detail::io::parquet {

enum class Kind : std::uint8_t { number, category, text };

struct Column {
  std::string name;
  int index;  ///< Among the file's leaves, of which a nested column has several.
  Kind kind;
};

using Names = std::vector<std::string>;
using Fields = std::vector<::parquet::arrow::SchemaField>;

class FieldsByName {
 public:
  FieldsByName(const InputFile& file, const Fields& fields) : file_{file}, fields_{fields} {
    for (const auto& field : fields) index_.emplace(field.field->name(), &field);
  }

  const ::parquet::arrow::SchemaField& at(const std::string& name) const {
    const std::size_t count = index_.count(name);
    if (count == 1) return *index_.find(name)->second;
    if (count > 1) file_.reject("{} columns are named {}", count, excerpt(name));

    std::string known;
    for (const auto& field : fields_) known += (known.empty() ? "" : ", ") + field.field->name();
    file_.reject("no column is named {}: the file has {}", excerpt(name), excerpt(known));
  }

 private:
  const InputFile& file_;
  const Fields& fields_;
  std::multimap<std::string_view, const ::parquet::arrow::SchemaField*> index_;
};

inline Column column_for(const InputFile& file, const ::parquet::arrow::SchemaField& field,
                         const std::set<std::string>& categories) {
  const std::string& name = field.field->name();
  const arrow::DataType& type = *field.field->type();
  const arrow::Type::type id = type.id();
  const bool is_text = arrow::is_string(id) || id == arrow::Type::STRING_VIEW;
  const bool is_listed = categories.contains(name);

  if (arrow::is_dictionary(id)) return {name, field.column_index, Kind::category};
  if (is_text && is_listed) return {name, field.column_index, Kind::text};
  if (is_listed) {
    file.reject("column {} is among .categories, but holds {} and not text", excerpt(name),
                type.ToString());
  }
  if (arrow::is_numeric(id) || id == arrow::Type::BOOL || id == arrow::Type::NA)
    return {name, field.column_index, Kind::number};

  file.reject("column {} holds {}, not numbers; {}leave it out with .columns", excerpt(name),
              type.ToString(), is_text ? "list it in .categories to get codes, or " : "");
}

inline std::vector<Column> choose_columns(const InputFile& file, const Fields& fields,
                                          const Names& names, const Names& listed) {
  const FieldsByName named{file, fields};
  const std::set<std::string> categories{listed.begin(), listed.end()};
  for (const std::string& name : listed) named.at(name);

  std::vector<Column> columns;
  for (const std::string& name : names)
    columns.push_back(column_for(file, named.at(name), categories));
  if (!names.empty()) return columns;

  for (const auto& field : fields) {
    // pandas and Dask store an index that has no name under these.
    const std::string& name = field.field->name();
    if (!name.starts_with("__index_level_") && name != "__null_dask_index__")
      columns.push_back(column_for(file, field, categories));
  }
  if (columns.empty()) file.reject("the file has no columns");
  return columns;
}

}  // namespace devsel::detail::io::parquet
