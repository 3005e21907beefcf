#pragma once

#include <arrow/array.h>
#include <arrow/visit_type_inline.h>
#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/io/parquet/arrow.hpp>
#include <devsel/io/parquet/categories.hpp>
#include <devsel/io/parquet/columns.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::detail::io::parquet {

/// As in a CSV file, a float may be rounded but must not overflow, and an integer must be exact.
template <class T, class From>
bool can_hold(From value) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::floating_point<T> && std::floating_point<From> && sizeof(T) < sizeof(From)) {
    return std::isinf(static_cast<T>(value)) == std::isinf(value);
  } else if constexpr (std::floating_point<T>) {
    return true;
  } else if constexpr (std::floating_point<From>) {
    return value == std::floor(value) && value >= static_cast<From>(Limits::min()) &&
           value < std::ldexp(From{1}, Limits::digits);
  } else {
    return std::in_range<T>(value);
  }
}

/// Writes one column of the result, a batch of rows at a time.
template <class T>
class ColumnWriter {
 public:
  ColumnWriter(const InputFile& file, Column column, const Tensor<T>& out)
      : file_{file}, column_{std::move(column)}, first_{out.data_ptr()}, step_{out.stride(0)} {}

  const Column& column() const { return column_; }

  void append(const arrow::Array& array) {
    arrow::VisitType(*array.type(), [&]<class Type>(const Type& /*type*/) {
      if constexpr (std::same_as<Type, arrow::DictionaryType>) {
        append_codes(static_cast<const arrow::DictionaryArray&>(array));
      } else if constexpr (arrow::is_string_type<Type>::value ||
                           std::same_as<Type, arrow::StringViewType>) {
        const auto& text = static_cast<const typename arrow::TypeTraits<Type>::ArrayType&>(array);
        write(array, [&](auto i) { return exact_code(categories_.code_of(text.GetView(i))); });
      } else if constexpr (std::same_as<Type, arrow::HalfFloatType>) {
        const auto& bits = static_cast<const arrow::HalfFloatArray&>(array);
        write(array,
              [&](auto i) { return static_cast<float>(std::bit_cast<Half>(bits.Value(i))); });
      } else if constexpr (arrow::is_number_type<Type>::value ||
                           std::same_as<Type, arrow::BooleanType>) {
        const auto& numbers =
            static_cast<const typename arrow::TypeTraits<Type>::ArrayType&>(array);
        write(array, [&](auto i) { return +numbers.Value(i); });
      } else {
        // Of the types that choose_columns admits, that leaves the one whose values are all null.
        for (std::int64_t i = 0; i < array.length(); ++i) at(rows_ + i) = missing(i);
      }
    });
    rows_ += array.length();
  }

  /// Call it after the last rows. Plain text has no order of its own, so its names are sorted.
  const std::vector<std::string>& finish_categories() {
    if (column_.kind == Kind::text) {
      const std::vector<std::int64_t> codes = categories_.sort();
      for (std::int64_t row = 0; row < rows_; ++row) {
        if (!std::isnan(at(row)))
          at(row) = static_cast<T>(codes[static_cast<std::size_t>(at(row))]);
      }
    }
    return categories_.names();
  }

 private:
  T& at(std::int64_t row) const { return first_[row * step_]; }

  void write(const arrow::Array& array, const auto& value_at) const {
    const bool has_nulls = array.null_count() > 0;
    for (std::int64_t i = 0; i < array.length(); ++i) {
      at(rows_ + i) = has_nulls && array.IsNull(i) ? missing(i) : converted(i, value_at(i));
    }
  }

  void append_codes(const arrow::DictionaryArray& array) {
    if (array.data()->dictionary != dictionary_) codes_ = categories_.codes_of(*array.dictionary());
    dictionary_ = array.data()->dictionary;

    write(array, [&](std::int64_t i) {
      const auto entry = static_cast<std::size_t>(array.GetValueIndex(i));
      if (entry >= codes_.size()) reject(i, "its category is not in the dictionary");
      return exact_code(codes_[entry]);
    });
  }

  std::int64_t exact_code(std::int64_t code) const {
    if (code >> std::min(std::numeric_limits<T>::digits, 62) == 0) return code;
    file_.reject("column {} has more categories than {} can number", excerpt(column_.name),
                 dtype_of<T>);
  }

  T converted(std::int64_t i, auto value) const {
    if (!can_hold<T>(value)) reject(i, fmt::format("{} cannot hold {}", dtype_of<T>, value));
    return static_cast<T>(value);
  }

  T missing(std::int64_t i) const {
    if (std::floating_point<T>) return std::numeric_limits<T>::quiet_NaN();
    reject(i,
           fmt::format("the value is missing, and {} has no NaN; load the file as float or double",
                       dtype_of<T>));
  }

  [[noreturn]] void reject(std::int64_t i, const std::string& cause) const {
    file_.reject("row {}, column {}: {}", rows_ + i + 1, excerpt(column_.name), cause);
  }

  const InputFile& file_;
  Column column_;
  T* first_;
  std::int64_t step_;
  std::int64_t rows_ = 0;

  Categories categories_;
  std::shared_ptr<arrow::ArrayData> dictionary_;  ///< The one that `codes_` translates.
  std::vector<std::int64_t> codes_;
};

}  // namespace devsel::detail::io::parquet
