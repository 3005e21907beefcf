#include <devsel/image.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace devsel::test::image_files_test {

namespace fs = std::filesystem;
using namespace std::string_literals;

fs::path kind(const std::string& name) { return file("fixtures/images/kinds/" + name); }
Tensor<std::uint8_t> load(const fs::path& path) { return io::load_image(path); }

TEST_CASE("each kind of image comes out as Pillow gives it, in each mode") {
  const StateDict pillow = io::load_safetensors(file("fixtures/images/pillow.safetensors"));
  std::size_t count = 0;
  for (const auto& entry : fs::directory_iterator{kind("")}) {
    for (int channels = 1; channels <= 4; ++channels, ++count) {
      const std::string key = fmt::format("{}/{}", entry.path().filename().string(), channels);
      INFO(key);
      const io::ImageOptions options{.mode = static_cast<io::ImageMode>(channels)};
      check_close(io::load_image(entry, options), pillow.at(key));
      // A 16-bit file has more to give.
      check_close(io::load_image<float>(entry, options), pillow.at(key).to<float>() / 255,
                  {.absolute = contains(key, "_16") ? 1.5 / 255 : 1e-7});
    }
  }
  CHECK(count + 1 == pillow.size());
  check_close(io::load_image<float>(kind("gray_16.png"), {.mode = io::ImageMode::gray}),
              pillow.at("all_bits"), {.absolute = 1e-7});
}

TEST_CASE("a truncated or damaged image is an error that names the file") {
  for (const char* name : {"rgb.jpg", "progressive.jpg", "interlaced.png"}) {
    INFO(name);
    const std::string whole = contents_of(kind(name));
    for (std::size_t size = 20; size < whole.size() - 20; size += 7)
      check_rejected(load, whole.substr(0, size), "cannot be decoded");
    check_survives_mutation(load, whole);
  }

  std::string jpeg = contents_of(kind("rgb.jpg"));
  check_rejected(load, std::string{jpeg}.replace(jpeg.size() - 150, 64, 64, '\x28'),
                 "extraneous bytes");
  check_rejected(load, jpeg.erase(jpeg.size() - 60, 58), "premature end of data segment");
  check_rejected(load, "", "it is empty");
  check_rejected(load, "<!DOCTYPE html>", "failed download");
  check_rejected(load, "GIF89a", "not a JPEG or PNG");
  CHECK_ERROR(Error, "absent.png", load("absent.png"));
}

TEST_CASE("stray bytes that lose no pixel are passed over") {
  const TemporaryFolder folder;
  std::string jpeg = contents_of(kind("rgb.jpg"));
  jpeg.insert(jpeg.find("\xFF\xDA"), 100, 'x');
  jpeg.insert(jpeg.size() - 2, 100, '\0');
  check_close(load(folder.holding(jpeg + "a camera's own trailer")), load(kind("rgb.jpg")));
}

TEST_CASE("an enormous image is refused from its header") {
  std::string jpeg = contents_of(kind("rgb.jpg"));
  check_rejected(load, jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\xF0\0\xF0\0"s),
                 "61440 x 61440");
  CHECK_ERROR(FormatError, "18 x 11 pixels", io::load_image(kind("rgb.png"), {.max_pixels = 197}));
  CHECK(io::load_image(kind("rgb.png"), {.max_pixels = 198}).shape() == Shape{3, 11, 18});

  std::string scans = contents_of(kind("progressive.jpg"));
  const std::size_t first = scans.find("\xFF\xDA");
  std::string scan = scans.substr(first, scans.find("\xFF\xC4", first) - first);
  scan[13] = 0;  // It gives all of its bits at once, so that it may be repeated.
  for (int i = 0; i < 600; ++i) scans.insert(first, scan);
  check_rejected(load, scans, "more than 500 scans");
}

void put(const TemporaryFolder& folder, const std::string& name, const char* source = "rgb.png") {
  fs::create_directories((folder / name).parent_path());
  fs::copy_file(kind(source), folder / name);
}

TEST_CASE("an image folder lists its classes and files in order, without hidden ones") {
  const TemporaryFolder folder;
  for (const char* name :
       {"zèbre/a/deep.png", "zèbre/b.PNG", "cat/2.png", "cat/notes.txt", "cat/._2.png",
        ".ipynb_checkpoints/1.png", "__MACOSX/1.png", "loose.png"})
    put(folder, name);
  put(folder, "cat/10.JPEG", "gray.jpg");

  const data::ImageFolder images{folder.path()};
  CHECK(images.classes() == std::vector<std::string>{"cat", "zèbre"});
  CHECK(images.samples() ==
        std::vector<data::ImageFolder::Entry>{{folder / "cat/10.JPEG", 0},
                                              {folder / "cat/2.png", 0},
                                              {folder / "zèbre/b.PNG", 1},
                                              {folder / "zèbre/a/deep.png", 1}});

  const data::DataLoader loader{images, {.batch_size = 4, .num_workers = 2, .device = device()}};
  const auto [x, y] = *loader.begin();
  check_close(x[0], load(kind("gray.jpg")));
  check_close(x[3], load(kind("rgb.png")));
  check_values(y, {0, 0, 1, 1});
}

TEST_CASE("an image folder says what is wrong with its layout") {
  const TemporaryFolder folder;
  const auto open = [&] { return data::ImageFolder{folder.path()}; };
  CHECK_ERROR(Error, "absent", data::ImageFolder{folder / "absent"});
  CHECK_ERROR(Error, "one for each class", open());

  put(folder, "cat/notes.txt");
  CHECK_ERROR(Error, "cat\" has no JPEG or PNG", open());
  put(folder, "cat/1.png");
  CHECK_ERROR(ShapeError, "no sample 1", open()[1]);
  fs::create_directory_symlink("..", folder / "cat/up");
  CHECK_ERROR(Error, "links to a folder that holds it", open());
  put(folder, "cat/2.webp");
  CHECK_ERROR(FormatError, "2.webp", open());
}

}  // namespace devsel::test::image_files_test
