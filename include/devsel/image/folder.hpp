#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/image/load.hpp>
#include <devsel/io/common/text.hpp>
#include <devsel/platform/utf8_path.hpp>

namespace devsel {
namespace detail::image {

using Paths = std::vector<std::filesystem::path>;

/// Sorted by name, without what macOS and Jupyter leave beside people's files.
inline Paths entries_of(const std::filesystem::path& folder) {
  Paths entries;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    const std::string name = detail::to_utf8(entry.path().filename());
    if (!name.starts_with('.') && name != "__MACOSX") entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

/// Throws for an image that cannot be decoded, since to pass over it would shrink the dataset.
inline bool is_image(const std::filesystem::path& file) {
  constexpr std::string_view decoded[] = {".jpeg", ".jfif", ".jpe", ".jpg", ".png"};
  constexpr std::string_view others[] = {".avif", ".bmp", ".gif", ".heic", ".heif", ".jp2",
                                         ".jxl",  ".pgm", ".ppm", ".tif",  ".tiff", ".webp"};

  const std::string extension = io::lowered(detail::to_utf8(file.extension()));
  if (std::ranges::count(others, extension) > 0) {
    fail<FormatError>("ImageFolder: \"{}\" is neither JPEG nor PNG; convert it, or move it away",
                      detail::to_utf8(file));
  }
  return std::ranges::count(decoded, extension) > 0;
}

/// Appends the images in the last of `ancestors`, and then those in its folders.
inline void find_images(Paths& ancestors, Paths& images) {
  Paths folders;
  for (std::filesystem::path& entry : entries_of(ancestors.back())) {
    if (is_directory(entry)) {
      folders.push_back(std::move(entry));
    } else if (is_image(entry)) {
      images.push_back(std::move(entry));
    }
  }

  for (const std::filesystem::path& folder : folders) {
    const auto is_same = [&](const auto& ancestor) { return equivalent(ancestor, folder); };
    if (std::ranges::any_of(ancestors, is_same))
      fail<Error>("ImageFolder: \"{}\" links to a folder that holds it", detail::to_utf8(folder));

    ancestors.push_back(folder);
    find_images(ancestors, images);
    ancestors.pop_back();
  }
}

}  // namespace detail::image

namespace data {

/// A dataset of images and their classes, from a folder that has a folder for each class.
class ImageFolder {
 public:
  /// An image's file, and the index of its class.
  using Entry = std::pair<std::filesystem::path, std::int64_t>;

  /// Lists the files. They are read only when their samples are asked for.
  explicit ImageFolder(const std::filesystem::path& root, const io::ImageOptions& options = {})
      : options_{options} {
    try {
      for (const std::filesystem::path& entry : detail::image::entries_of(root)) {
        if (is_directory(entry)) add_class(root, entry);
      }
    } catch (const std::filesystem::filesystem_error& error) {
      detail::fail<Error>("ImageFolder: cannot read \"{}\": {}", detail::to_utf8(error.path1()),
                          error.code().message());
    }
    if (classes_.empty()) {
      detail::fail<Error>("ImageFolder: \"{}\" has no folders; it needs one for each class",
                          detail::to_utf8(root));
    }
  }

  /// The number of images.
  std::size_t size() const { return samples_.size(); }

  /// The names of the folders, sorted. A sample's class is an index into them.
  const std::vector<std::string>& classes() const { return classes_; }

  /// Each sample's file and class.
  const std::vector<Entry>& samples() const { return samples_; }

  /// The image as `load_image` gives it, and its class.
  std::pair<Tensor<std::uint8_t>, std::int64_t> operator[](std::size_t index) const {
    if (index >= size())
      detail::fail<ShapeError>("ImageFolder: there is no sample {} among {}", index, size());
    return {io::load_image(samples_[index].first, options_), samples_[index].second};
  }

 private:
  void add_class(const std::filesystem::path& root, const std::filesystem::path& folder) {
    detail::image::Paths ancestors{root, folder};
    detail::image::Paths images;
    detail::image::find_images(ancestors, images);
    if (images.empty())
      detail::fail<Error>("ImageFolder: \"{}\" has no JPEG or PNG file", detail::to_utf8(folder));

    for (auto& image : images) samples_.emplace_back(std::move(image), std::ssize(classes_));
    classes_.push_back(detail::to_utf8(folder.filename()));
  }

  io::ImageOptions options_;
  std::vector<std::string> classes_;
  std::vector<Entry> samples_;
};

}  // namespace data
}  // namespace devsel
