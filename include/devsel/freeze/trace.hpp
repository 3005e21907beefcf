#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <devsel/backend/common/map.hpp>
#include <devsel/backend/common/window.hpp>
#include <devsel/backend/cpu/loops/copy.hpp>
#include <devsel/freeze/kernel_copy.hpp>
#include <devsel/tensor/untyped/copy.hpp>

namespace devsel::detail::freezing {

using BufferId = std::size_t;

/// A storage of the traced run.
struct Buffer {
  std::uintptr_t address;  ///< What kernels have in place of its real one.
  std::size_t bytes;
  std::shared_ptr<Storage> constant = {};  ///< Its values, if they do not depend on the inputs.
  bool is_weight = false;                  ///< Whether `constant` is the model's own memory.
};

inline std::shared_ptr<Storage> copy_of(const std::shared_ptr<Storage>& storage) {
  return duplicate("freeze",
                   {storage, Shape{static_cast<std::int64_t>(storage->bytes())}, DType::uint8})
      ->storage;
}

struct View {
  BufferId buffer;
  Layout layout;
  DType dtype = DType::float32;
};

/// A kernel that runs as it was launched.
struct Replayed {
  KernelCopy kernel;
  std::vector<View> reads;
  std::vector<View> writes;  ///< It may read these too, or write only parts of them.
};

/// An elementwise op on floats, which fills a buffer of its own.
struct Formula {
  using Source = std::variant<float, View>;

  KernelType type;  ///< That of its Map.
  cpu::FloatLoop loop;
  std::array<std::uint64_t, 4> functor;
  std::vector<Source> sources;  ///< They broadcast to `shape`.
  Shape shape;
  BufferId result;

  template <class Functor>
  bool is() const {
    return type == kernel_type<Map<Functor, float>>();
  }
};

/// What becomes a cpu::Layer. It fills a buffer of its own.
struct Head {
  View in;  ///< [images, channels, rows, columns]
  SlidingWindows windows;
  std::int64_t filters;
  std::int64_t groups;
  std::optional<View> weight;  ///< [filters, channels of a group], or none for max pooling.
  std::optional<View> bias;
  BufferId result;
  bool is_image;  ///< Whether the model takes its result to have the channels first.

  Shape image_shape() const {
    return {in.layout.shape[0], filters, windows.rows.outputs, windows.columns.outputs};
  }
};

/// Either a replayed kernel, or formulas that may follow a head. Of those, only the last result is
/// stored.
struct Step {
  std::string name;
  std::optional<Replayed> replayed = {};
  std::optional<Head> head = {};
  std::vector<Formula> formulas = {};
  bool has_channels_last = false;  ///< Then each formula has four dimensions, as Head::in does.

  BufferId& result() { return formulas.empty() ? head->result : formulas.back().result; }
  BufferId result() const { return formulas.empty() ? head->result : formulas.back().result; }

  /// Whether the buffer is the result of one of its own parts.
  bool makes(BufferId buffer) const {
    return (head && head->result == buffer) ||
           std::ranges::count(formulas, buffer, &Formula::result) > 0;
  }

  std::vector<BufferId> reads() const {
    std::vector<BufferId> buffers;
    if (replayed) {
      for (const View& view : replayed->reads) buffers.push_back(view.buffer);
    }
    if (head) buffers.push_back(head->in.buffer);
    if (head && head->weight) buffers.push_back(head->weight->buffer);
    if (head && head->bias) buffers.push_back(head->bias->buffer);
    for (const Formula& formula : formulas) {
      for (const Formula::Source& source : formula.sources) {
        const View* view = std::get_if<View>(&source);
        if (view != nullptr && !makes(view->buffer)) buffers.push_back(view->buffer);
      }
    }
    return buffers;
  }

  std::vector<BufferId> writes() const {
    if (!replayed) return {result()};
    std::vector<BufferId> buffers;
    for (const View& view : replayed->writes) buffers.push_back(view.buffer);
    return buffers;
  }
};

/// The steps that read and write one buffer.
struct Uses {
  std::vector<std::size_t> readers;
  std::vector<std::size_t> writers;
  bool is_output = false;

  bool is_unread() const { return readers.empty() && !is_output; }
};

/// One run of a model, as the kernels that depend on its inputs.
struct Trace {
  Device device;
  std::vector<Buffer> buffers = {};
  std::vector<Step> steps = {};
  std::vector<std::optional<View>> inputs =
      {};  ///< Each is a whole buffer, or an undefined tensor.
  std::vector<std::optional<View>> outputs = {};

  BufferId add_buffer(std::size_t bytes, std::shared_ptr<Storage> constant = {},
                      bool is_weight = false) {
    constexpr std::uintptr_t first_address = 64;  // Null is no buffer's.
    const std::uintptr_t address =
        buffers.empty() ? first_address
                        : buffers.back().address + (buffers.back().bytes / 64 * 64) + 64;
    buffers.push_back({address, bytes, std::move(constant), is_weight});
    return buffers.size() - 1;
  }

  /// A constant with these values.
  BufferId add_floats(std::span<const float> values) {
    std::shared_ptr<Storage> storage = make_storage(values.size_bytes(), Device{});
    std::ranges::copy(values, reinterpret_cast<float*>(storage->data()));
    return add_buffer(values.size_bytes(), std::move(storage));
  }

  template <class T = float>
  T* address_of(BufferId buffer, std::int64_t offset = 0) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<T*>(buffers[buffer].address +
                                (static_cast<std::size_t>(offset) * sizeof(T)));
  }

  float* address_of(const View& view) const { return address_of(view.buffer, view.layout.offset); }

  /// The floats from a pointer in a kernel.
  View view_at(const float* pointer, const Shape& shape, const Shape& strides) const {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    const auto buffer = std::ranges::upper_bound(buffers, address, {}, &Buffer::address) - 1;
    return {
        static_cast<BufferId>(buffer - buffers.begin()),
        {shape, strides, static_cast<std::int64_t>((address - buffer->address) / sizeof(float))}};
  }

  View view_at(const float* pointer, const Shape& shape) const {
    return view_at(pointer, shape, Layout::contiguous(shape).strides);
  }

  bool is_constant(const View& view) const { return buffers[view.buffer].constant != nullptr; }

  /// Of a constant on the CPU.
  const float* values_of(const View& view) const {
    return reinterpret_cast<const float*>(buffers[view.buffer].constant->data()) +
           view.layout.offset;
  }

  /// Whether the view is all of its buffer, in order.
  bool is_whole(const View& view) const {
    return view.layout.is_contiguous() &&
           static_cast<std::size_t>(view.layout.numel()) * element_size(view.dtype) ==
               buffers[view.buffer].bytes;
  }

  /// `from` must broadcast to `to`.
  Replayed copy(const View& to, const View& from) const {
    const std::size_t size = element_size(to.dtype);
    const auto first = [&](const View& view) {
      return address_of<std::byte>(view.buffer,
                                   view.layout.offset * static_cast<std::int64_t>(size));
    };
    const StridedCopy kernel{first(to), first(from), size,
                             Walk<2>::over(to.layout.shape, {&to.layout, &from.layout})};
    return {KernelCopy::of(kernel, {kernel.out, kernel.in}, cuda_launcher<StridedCopy>()),
            {from},
            {to}};
  }

  std::vector<Uses> uses() const {
    std::vector<Uses> all(buffers.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      for (const BufferId buffer : steps[i].reads()) all[buffer].readers.push_back(i);
      for (const BufferId buffer : steps[i].writes()) all[buffer].writers.push_back(i);
    }
    for (const std::optional<View>& output : outputs) {
      if (output) all[output->buffer].is_output = true;
    }
    return all;
  }
};

}  // namespace devsel::detail::freezing
