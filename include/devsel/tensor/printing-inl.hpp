#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/autograd/graph.hpp>
#include <devsel/backend/common/math.hpp>
#include <devsel/core/format.hpp>
#include <devsel/tensor/printing.hpp>
#include <devsel/tensor/untyped/copy.hpp>

namespace devsel::detail::printing {

inline constexpr std::int64_t summary_threshold = 1000;
inline constexpr std::int64_t edge_items = 3;
inline constexpr std::size_t line_width = 80;
inline constexpr std::string_view prefix = "tensor(";

/// Formats floats in one style that suits them all: "1.", "1.0000" or "1.0000e+00".
template <class T>
std::vector<std::string> format_values(const T* values, std::int64_t count, std::size_t& width) {
  const auto sets_style = [](double x) { return x != 0 && math::abs(x) < math::infinity<double>; };
  double least = math::infinity<double>;
  double greatest = 0;
  bool whole = true;
  for (const T* x = values; x != values + count; ++x) {
    if (!sets_style(*x)) continue;
    least = std::min<double>(least, math::abs(*x));
    greatest = std::max<double>(greatest, math::abs(*x));
    whole = whole && math::ceil(*x) == *x;
  }
  const bool scientific = greatest / least > 1000 || greatest > 1e8 || least < 1e-4;

  std::vector<std::string> words;
  for (const T* x = values; x != values + count; ++x) {
    const double value = math::is_nan(*x) ? math::quiet_nan<double> : *x;  // Never "-nan".
    const bool has_point = whole && !scientific && math::abs(value) < math::infinity<double>;
    words.push_back(scientific
                        ? fmt::format("{:.4e}", value)
                        : fmt::format("{:.{}f}{}", value, whole ? 0 : 4, has_point ? "." : ""));
    if (sets_style(value)) width = std::max(width, words.back().size());
  }
  return words;
}

template <HalfPrecision T>
std::vector<std::string> format_values(const T* values, std::int64_t count, std::size_t& width) {
  return format_values(std::vector<compute_t<T>>(values, values + count).data(), count, width);
}

template <std::integral T>
std::vector<std::string> format_values(const T* values, std::int64_t count, std::size_t& width) {
  std::vector<std::string> words;
  for (const T* x = values; x != values + count; ++x) {
    if constexpr (std::same_as<T, bool>) {
      words.emplace_back(*x ? "True" : "False");
    } else {
      words.push_back(std::to_string(*x));
    }
    width = std::max(width, words.back().size());
  }
  return words;
}

/// The elements that are shown, and their arrangement in brackets.
class Body {
 public:
  explicit Body(const Handle& tensor) : shape_{tensor->shape()} {
    const Handle shown = contiguous_on_host("print", edges_of(tensor));
    visit_dtype(shown->dtype, [&]<class T>() {
      words_ =
          format_values(reinterpret_cast<const T*>(shown->data()), shown->layout.numel(), width_);
    });
  }

  std::string str() { return shape_.empty() ? words_.front() : block(0); }

 private:
  bool is_summarised(int dim) const {
    return shape_.numel() > summary_threshold && shape_[dim] > 2 * edge_items;
  }

  /// Cuts the middle out of each long dimension, on the tensor's own device.
  Handle edges_of(Handle tensor) const {
    for (int d = 0; d < shape_.dim(); ++d) {
      if (!is_summarised(d)) continue;

      Layout from = tensor->layout;
      from.shape[d] = 2 * edge_items;
      const Handle edges = allocate("print", from.shape, tensor->dtype, tensor->device());
      Layout to = edges->layout;
      from.shape[d] = to.shape[d] = edge_items;
      copy_on_device("print", *alias(*edges, to), *alias(*tensor, from));

      from.offset += (shape_[d] - edge_items) * from.strides[d];
      to.offset += edge_items * to.strides[d];
      copy_on_device("print", *alias(*edges, to), *alias(*tensor, from));
      tensor = edges;
    }
    return tensor;
  }

  std::string block(int dim) {
    const bool is_row = dim == shape_.dim() - 1;
    const std::size_t indent = prefix.size() + static_cast<std::size_t>(dim);
    const std::size_t per_line =
        is_row ? std::max<std::size_t>(1, (line_width - indent) / (width_ + 2)) : 1;
    const auto newlines = static_cast<std::size_t>(is_row ? 1 : shape_.dim() - dim - 1);
    const std::string line_break = ',' + std::string(newlines, '\n') + std::string(indent + 1, ' ');

    std::string text = "[";
    const auto items =
        static_cast<std::size_t>(is_summarised(dim) ? (2 * edge_items) + 1 : shape_[dim]);
    for (std::size_t i = 0; i < items; ++i) {
      if (i > 0) text += i % per_line == 0 ? line_break : ", ";
      if (is_summarised(dim) && i == edge_items) {
        text += is_row ? " ..." : "...";
      } else {
        text += is_row ? fmt::format("{:>{}}", words_[next_++], width_) : block(dim + 1);
      }
    }
    return text + "]";
  }

  Shape shape_;
  std::vector<std::string> words_;
  std::size_t width_ = 1;
  std::size_t next_ = 0;
};

/// "log_softmax" becomes "LogSoftmaxBackward0".
inline std::string node_name(std::string_view op) {
  std::string name;
  bool starts_word = true;
  for (const char letter : op) {
    const bool raise = starts_word && letter >= 'a' && letter <= 'z';
    starts_word = letter == '_';
    if (!starts_word) name += raise ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  return name + "Backward0";
}

/// The notes that follow the values, such as device='cuda:0' and requires_grad=True.
inline std::vector<std::string> suffixes(const Handle& tensor) {
  std::vector<std::string> notes;
  const bool is_meta = tensor->device().is_meta();
  const bool empty = tensor->layout.numel() == 0 || is_meta;
  const DType dtype = tensor->dtype;

  if (!tensor->device().is_cpu()) notes.push_back(fmt::format("device='{}'", tensor->device()));
  if (is_meta || (empty && tensor->layout.dim() != 1)) {
    const std::string sizes = tensor->shape().str();
    notes.push_back("size=(" + sizes.substr(1, sizes.size() - 2) +
                    (tensor->layout.dim() == 1 ? ",)" : ")"));
  }
  const bool values_show_dtype = !empty && (dtype == DType::int64 || dtype == DType::boolean);
  if (dtype != DType::float32 && !values_show_dtype) {
    notes.push_back(fmt::format("dtype=torch.{}", dtype));
  }
  if (tensor->is_trainable_leaf) {
    notes.emplace_back("requires_grad=True");
  } else if (requires_grad(tensor)) {
    notes.push_back("grad_fn=<" + node_name(tensor->node ? tensor->node->op : "view") + ">");
  }
  return notes;
}

DEVSEL_INLINE std::string to_text(const Handle& tensor) {
  if (tensor == nullptr) return "None";

  std::string text{prefix};
  if (tensor->device().is_meta()) {
    text += "...";
  } else {
    text += tensor->layout.numel() == 0 ? "[]" : Body{tensor}.str();
  }

  // PyTorch counts the last line of values as two longer than it is.
  std::size_t line = text.size() - text.rfind('\n') + 1;
  for (const std::string& note : suffixes(tensor)) {
    const bool fits = line + note.size() + 2 <= line_width;
    text += (fits ? ", " : ",\n" + std::string(prefix.size(), ' ')) + note;
    line = (fits ? line + 2 : prefix.size()) + note.size();
  }
  return text + ")";
}

}  // namespace devsel::detail::printing
