#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/graph/pt2/package.hpp>
#include <devsel/graph/pt2/program_reader.hpp>
#include <devsel/io/torch/archive.hpp>
#include <devsel/io/torch/storage.hpp>

namespace devsel::detail::graph::pt2 {

DEVSEL_INLINE Package::Package(const char* op, const std::filesystem::path& path)
    : file_{op, path}, archive_{file_} {
  const auto has = [&](std::string_view part) {
    return std::ranges::any_of(archive_.entries(), [&](const io::ZipEntry& each) {
      return io::contains(each.name, part);
    });
  };
  constexpr std::string_view graph = "models/model.json";
  for (const io::ZipEntry& each : archive_.entries()) {
    if (!each.name.ends_with(graph) || each.name.starts_with("__MACOSX")) continue;
    folder_ = each.name.substr(0, each.name.size() - graph.size());
    return;
  }

  if (has("/aotinductor/"))
    file_.reject(
        "it is an AOTInductor package, which holds compiled code; save the program with "
        "torch.export.save");
  if (has("serialized_exported_program.json"))
    file_.reject(
        "it is in the format of PyTorch 2.7 or older; export it again with a newer PyTorch");
  if (has("/constants.pkl"))
    file_.reject("it is a TorchScript archive; export the original module with torch.export");
  if (has("/archive_format"))
    file_.reject("it has no program named \"model\"; save one with torch.export.save");
  io::reject_wrong_format("an exported program", file_, file_.text(0, io::head_size),
                          "it has no graph");
}

DEVSEL_INLINE const io::ZipEntry& Package::entry(const std::string& name) const {
  const io::ZipEntry* found = archive_.find(folder_ + name);
  if (found == nullptr)
    file_.reject("it lacks {}; export it with PyTorch 2.9 or newer", io::excerpt(name));
  return *found;
}

DEVSEL_INLINE Json Package::json(const std::string& name) const {
  constexpr std::size_t max_bytes = std::size_t{256} << 20;
  return Json::parse(file_, archive_.text(entry(name), max_bytes));
}

DEVSEL_INLINE Program Package::read_program() const {
  if (const io::ZipEntry* order = archive_.find(folder_ + "byteorder")) {
    if (archive_.text(*order, 16) != "little") file_.reject("it was saved on a big-endian machine");
  }
  return pt2::read_program(json("models/model.json"));
}

/// Where a weight lies in the file that holds it.
struct StoredWeight {
  std::size_t position;  ///< Among the program's weights.
  Layout layout;
  bool requires_grad;
};

/// Tied names have one layout in one file.
DEVSEL_INLINE std::string identity_of(const Layout& layout) {
  return fmt::format("{}{}{}", layout.shape, layout.strides, layout.offset);
}

/// Makes the tensors that lie in one file's `storage`.
DEVSEL_INLINE void place_weights(const io::InputFile& file, const Program& program,
                                 const AnyTensor& storage, const std::vector<StoredWeight>& stored,
                                 std::vector<AnyTensor>& tensors) {
  // A weight such as a channels-last one is reordered, unless something else sees its memory.
  const bool may_copy = std::ranges::all_of(stored, [&](const StoredWeight& each) {
    return identity_of(each.layout) == identity_of(stored.front().layout) &&
           !program.graph.slots[program.weights[each.position].slot].is_written;
  });

  std::map<std::pair<std::string, bool>, AnyTensor> made;
  for (const auto& [position, layout, requires_grad] : stored) {
    const Weight& weight = program.weights[position];
    const bool is_parameter = weight.kind == Weight::Kind::parameter;
    AnyTensor& tensor = made[{identity_of(layout), is_parameter}];
    // PyTorch gives all empty tensors one file.
    if (!tensor.defined() || tensor.numel() == 0) {
      tensor =
          io::stored_view(file, weight.name, storage, layout.shape, layout.strides, layout.offset);
      if (may_copy && tensor.numel() <= storage.numel()) tensor = tensor.contiguous();
      if (is_parameter && requires_grad && handle_of(tensor)->layout.may_overlap()) {
        file.reject("the elements of the parameter {} share memory; clone() it before the export",
                    io::excerpt(weight.name));
      }
      if (is_parameter && is_floating_point(tensor.dtype())) tensor.requires_grad_(requires_grad);
    }
    tensors[position] = tensor;
  }
}

DEVSEL_INLINE std::vector<AnyTensor> Package::read_weights(const Program& program, Device device,
                                                           const AfterReading& after) const {
  const Json weights = json("data/weights/model_weights_config.json");
  const Json constants = json("data/constants/model_constants_config.json");
  std::map<std::string_view, std::pair<const char*, const Json*>> records;
  for (const auto& [name, record] : weights["config"].members())
    records[name] = {"data/weights/", &record};
  for (const auto& [name, record] : constants["config"].members())
    records[name] = {"data/constants/", &record};

  // Grouped by file, so that each is read once, and only one at a time is held twice.
  std::map<std::pair<std::string, DType>, std::vector<StoredWeight>> files;
  for (std::size_t i = 0; i < program.weights.size(); ++i) {
    const std::string& name = program.weights[i].name;
    const Slot& slot = program.graph.slots[program.weights[i].slot];
    const auto found = records.find(name);
    if (found == records.end()) file_.reject("it lacks the tensor {}", io::excerpt(name));

    const auto [folder, record] = found->second;
    if ((*record)["use_pickle"].flag())
      file_.reject("{} is a subclass of Tensor, which only Python can load", io::excerpt(name));
    const Json& meta = (*record)["tensor_meta"];
    const TensorRecord type{meta};
    const std::optional<Layout> layout =
        type.obstacle.empty() ? example_layout(meta) : std::nullopt;
    if (!layout || type.dtype != slot.dtype ||
        (slot.example && slot.example->shape != layout->shape)) {
      file_.reject("the tensor {} is not what the graph expects", io::excerpt(name));
    }
    files[{folder + (*record)["path_name"].text(), type.dtype}].push_back(
        {i, *layout, meta["requires_grad"].flag()});
  }

  std::vector<AnyTensor> tensors(program.weights.size());
  for (const auto& [file, stored] : files) {
    const AnyTensor storage = io::read_storage(archive_, entry(file.first), file.second, device);
    place_weights(file_, program, storage, stored, tensors);
    if (!after) continue;

    std::vector<std::size_t> positions;
    for (const StoredWeight& each : stored) positions.push_back(each.position);
    after(positions, tensors);
  }
  return tensors;
}

DEVSEL_INLINE std::vector<AnyTensor> Package::read_example_inputs(const Program& program,
                                                                  Device device) const {
  const io::ZipEntry& nested = entry("data/sample_inputs/model.pt");
  if (nested.size == 0) file_.reject("it was saved without its example inputs");

  std::vector<AnyTensor> inputs;
  std::size_t position = 0;
  for (const auto& [name, tensor] :
       io::read_torch_archive(io::ZipReader{archive_, nested}, device)) {
    if (!program.constant_positions.contains(position++)) inputs.push_back(tensor);
  }
  try {
    program.signature.check(inputs);
  } catch (const Error& error) {
    // The tensors in a dataclass, for one, are passed over.
    file_.reject("its example inputs cannot be read without Python ({})", error.what());
  }
  return inputs;
}

}  // namespace devsel::detail::graph::pt2
