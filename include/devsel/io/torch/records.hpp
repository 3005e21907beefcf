#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <devsel/core/shape.hpp>
#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/io/pickle/value.hpp>
#include <devsel/io/torch/types.hpp>

// Recognises the values that PyTorch pickles for a storage and for a tensor.

namespace devsel::detail::io::torch {

using pickle::Kind;
using pickle::Value;

/// The names of storages are numbers, of at most 20 digits.
inline constexpr std::size_t max_key_size = 64;

struct StorageRecord {
  std::string_view key;
  const StoredType* type;
  std::size_t bytes;
  std::int64_t offset;  ///< Where tensors' offsets count from. Early storages could be views.
};

struct TensorRecord {
  StorageRecord storage;
  Shape sizes;
  Shape strides;
  std::int64_t offset;
};

inline bool is_storage(const Value& value) {
  return value.is(Kind::persistent_id) && (*value.arguments)[0].is_string("storage");
}

/// The id is ("storage", class, key, location, count), and in the legacy format also a view.
inline StorageRecord read_storage_record(const Value& storage, const InputFile& file) {
  const Value& id = *storage.arguments;
  const Value& key = id[2];
  const Value& count = id[4];
  const StoredType* type = find_type(&StoredType::storage_class, id[1].text);
  if (type == nullptr) file.reject("it has a storage of unknown class {}", excerpt(id[1].text));

  std::int64_t bytes = 0;
  if (!key.is(Kind::string) || key.text.size() > max_key_size || !count.is(Kind::integer) ||
      count.integer < 0 || __builtin_mul_overflow(count.integer, type->format.size, &bytes)) {
    file.reject("its description of the storage {} is malformed", excerpt(key.text));
  }
  return {key.text, type, static_cast<std::size_t>(bytes), id[5][1].integer};
}

inline bool is_parameter(const Value& value) {
  return value.maker_name().starts_with("torch._utils._rebuild_parameter") ||
         value.maker_name() == "torch.nn.parameter.Parameter";
}

/// True for tensors that cannot be read too, so that none is taken for an object to pass over.
inline bool is_tensor(const Value& value) {
  const std::string_view maker = value.maker_name();
  const bool is_from_torch = maker.starts_with("torch.");
  return is_storage(value) ||
         (is_from_torch && (contains(maker, "._rebuild_") || maker.ends_with("Tensor") ||
                            maker.ends_with("Parameter")));
}

/// The call that makes the plain tensor inside a parameter, a subclass or one with attributes.
struct Call {
  std::string_view function;
  const Value* arguments;
};

inline Call unwrap(const Value& tensor) {
  constexpr int most_wrappers = 4;

  Call call{tensor.maker_name(), tensor.arguments};
  for (int i = 0; i < most_wrappers && call.arguments != nullptr; ++i) {
    const std::string_view function = unqualified(call.function);
    const Value& first = (*call.arguments)[0];
    if (function.starts_with("_rebuild_from_type") && first.is(Kind::global)) {
      call = {first.text, &(*call.arguments)[2]};
    } else if (function.starts_with("_rebuild_parameter") || function == "Parameter" ||
               function == "_rebuild_device_tensor_from_cpu_tensor") {
      call = {first.maker_name(), first.arguments};
    }
  }
  return call;
}

/// Reads the description of the tensor `name`, or says why devsel cannot represent it.
class TensorParser {
 public:
  TensorParser(const InputFile& file, std::string_view name) : file_{file}, name_{name} {}

  TensorRecord parse(const Value& tensor) const {
    if (is_storage(tensor)) return whole_storage(read_storage_record(tensor, file_));

    const auto [maker, arguments] = unwrap(tensor);
    const std::string_view function = unqualified(maker);
    if (function == "_rebuild_tensor" || function == "_rebuild_tensor_v2") {
      return parse_dense(*arguments, nullptr, (*arguments)[6]);
    }
    if (function == "_rebuild_tensor_v3") {
      return parse_dense(*arguments, &(*arguments)[6], (*arguments)[7]);
    }

    if (function == "_rebuild_sparse_tensor") refuse("is sparse", "to_dense()");
    if (function == "_rebuild_qtensor") refuse("is quantised", "dequantize()");
    if (function == "_rebuild_nested_tensor") refuse("is nested", "unbind()");
    if (function == "_rebuild_meta_tensor_no_storage") {
      file_.reject("{} was saved from the meta device, so it has no values", excerpt(name_));
    }
    file_.reject("{} is a tensor of a kind that devsel lacks, made by {}; save a plain tensor",
                 excerpt(name_), excerpt(maker));
  }

 private:
  TensorRecord whole_storage(const StorageRecord& storage) const {
    if (!storage.type->is_readable) refuse_dtype(storage.type->name);
    return {storage, {storage.bytes / storage.type->format.size}, {1}, 0};
  }

  /// The arguments start with (storage, offset, sizes, strides).
  TensorRecord parse_dense(const Value& arguments, const Value* dtype, const Value& flags) const {
    if (!is_storage(arguments[0]) || !arguments[1].is(Kind::integer)) malformed();

    StorageRecord storage = read_storage_record(arguments[0], file_);
    if (dtype != nullptr) storage.type = find_type(&StoredType::name, dtype->text);
    if (storage.type == nullptr) refuse_dtype(unqualified(dtype->text));
    if (!storage.type->is_readable) refuse_dtype(storage.type->name);

    // Of PyTorch's two flags, the other is for complex numbers.
    if (!flags.items.empty()) refuse("is a negated view", "resolve_neg()");

    std::int64_t offset = 0;
    if (__builtin_add_overflow(storage.offset, arguments[1].integer, &offset)) malformed();
    return {storage, parse_shape(arguments[2]), parse_shape(arguments[3]), offset};
  }

  Shape parse_shape(const Value& value) const {
    const Value& tuple = value.maker_name() == "torch.Size" ? (*value.arguments)[0] : value;
    if (!tuple.is(Kind::tuple)) malformed();
    if (tuple.items.size() > max_dims) {
      refuse(fmt::format("has {} dimensions, and the limit is {}", tuple.items.size(), max_dims),
             "reshape()");
    }

    Shape shape;
    for (const Value* item : tuple.items) {
      if (!item->is(Kind::integer)) malformed();
      shape.push_back(item->integer);
    }
    return shape;
  }

  [[noreturn]] void refuse_dtype(std::string_view dtype) const {
    refuse(fmt::format("has dtype {}, which devsel lacks", excerpt(dtype)),
           dtype.starts_with("complex") ? "view_as_real()" : "float() or long()");
  }

  [[noreturn]] void refuse(std::string_view fault, std::string_view remedy) const {
    file_.reject("{} {}; convert it with PyTorch's {} and save it again", excerpt(name_), fault,
                 remedy);
  }

  [[noreturn]] void malformed() const {
    file_.reject("its description of the tensor {} is malformed", excerpt(name_));
  }

  const InputFile& file_;
  std::string_view name_;
};

}  // namespace devsel::detail::io::torch
