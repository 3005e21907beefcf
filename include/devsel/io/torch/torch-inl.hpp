#pragma once

#include <filesystem>
#include <string>

#include <devsel/io/common/input_file.hpp>
#include <devsel/io/common/recognition.hpp>
#include <devsel/io/torch/archive.hpp>
#include <devsel/io/torch/legacy.hpp>
#include <devsel/io/torch/torch.hpp>
#include <devsel/io/zip/reader.hpp>

namespace devsel::io {

DEVSEL_INLINE StateDict load_torch(const std::filesystem::path& path, Device device,
                                   NarrowIntegers narrow) {
  namespace format = detail::io;

  const Device target = detail::resolve(device);
  const format::InputFile file{"load_torch", path};
  const std::string head = file.text(0, format::head_size);

  if (format::is_legacy_torch(head)) return format::torch::read_legacy(file, target, narrow);
  if (!format::zip::is_archive(head)) {
    format::reject_wrong_format(format::torch::torch_format, file, head,
                                "it is neither a zip archive nor a pickle");
  }
  return format::read_torch_archive(format::ZipReader{file}, target, narrow);
}

}  // namespace devsel::io
