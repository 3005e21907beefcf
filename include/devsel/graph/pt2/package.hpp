#pragma once

#include <functional>
#include <string>
#include <vector>

#include <devsel/graph/program.hpp>
#include <devsel/io/common/json_tree.hpp>
#include <devsel/io/zip/reader.hpp>

namespace devsel::detail::graph::pt2 {

/// The zip archive that torch.export.save writes.
class Package {
 public:
  /// `op` is the name of the public function, for error messages.
  Package(const char* op, const std::filesystem::path& path);

  Package(const Package&) = delete;
  Package& operator=(const Package&) = delete;

  Program read_program() const;

  /// Takes the positions of the weights that have just been read, and may replace their tensors.
  using AfterReading =
      std::function<void(const std::vector<std::size_t>&, std::vector<AnyTensor>&)>;

  /// A tensor for each of the program's weights. Tied names get the same tensor.
  std::vector<AnyTensor> read_weights(const Program& program, Device device,
                                      const AfterReading& after = {}) const;

  std::vector<AnyTensor> read_example_inputs(const Program& program, Device device) const;

 private:
  /// `name` is relative to the archive's top folder.
  const io::ZipEntry& entry(const std::string& name) const;
  io::Json json(const std::string& name) const;

  io::InputFile file_;
  io::ZipReader archive_;
  std::string folder_;
};

}  // namespace devsel::detail::graph::pt2

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/pt2/package-inl.hpp>
#endif
