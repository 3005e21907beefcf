#include <string_view>

#include <devsel/image.hpp>

#include "target.hpp"

namespace devsel::fuzz {

void write_seeds(const fs::path& corpus) {
  fs::copy(fs::path{DEVSEL_TEST_DIR} / "fixtures/images/kinds", corpus,
           fs::copy_options::overwrite_existing | fs::copy_options::recursive);
}

void try_input(std::string_view bytes) {
  const fs::path& path = holding(bytes);
  for (const auto mode : {io::ImageMode::gray, io::ImageMode::rgb_alpha}) {
    const io::ImageOptions options{.mode = mode, .max_pixels = 1 << 16};
    const auto whole = unless_refused([&] { return io::load_image(path, options); });
    const auto scaled = unless_refused([&] { return io::load_image<float>(path, options); });
    require(whole.has_value() == scaled.has_value(), "both types take the same files");
    if (!whole) return;

    require_within_storage(*whole);
    require(whole->shape() == scaled->shape(), "both types have the same shape");
  }
}

}  // namespace devsel::fuzz
