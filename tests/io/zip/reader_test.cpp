#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/io/zip/reader.hpp>

#include "io/zip/archives.hpp"

namespace devsel::test::zip_reader_test {

using namespace std::string_literals;
using detail::io::InputFile;
using detail::io::ZipReader;

/// The check value of CRC-32, which is its checksum of "123456789".
constexpr std::uint32_t check_value = 0xCBF43926;

/// Each entry as "name=data;".
std::string unpack(const std::filesystem::path& path) {
  const InputFile file{"unpack", path};
  const ZipReader archive{file};
  std::string text;
  for (const auto& entry : archive.entries()) {
    text += entry.name + "=" + archive.text(entry, 10'000) + ";";
  }
  return text;
}

void check_refused(const std::vector<Member>& members, std::string_view cause) {
  check_rejected(unpack, zip_file(members), cause);
}

TEST_CASE("a zip archive's files are listed in order, without its folders", "[io]") {
  const TemporaryFolder folder;
  const auto path = folder.holding(zip_file({{"b", "123456789", check_value}, {"a/"}, {"a/c"}}));
  CHECK(unpack(path) == "b=123456789;a/c=;");

  const InputFile file{"test", path};
  const ZipReader archive{file};
  CHECK(archive.find("a/c") == &archive.entries()[1]);
  CHECK(archive.find("c") == nullptr);
  CHECK_ERROR(FormatError, "the limit is 8", archive.text(*archive.find("b"), 8));
}

TEST_CASE("a zip entry that starts beyond 4 GiB is read", "[io]") {
  constexpr std::uint64_t hole = 5'000'000'000;
  const std::size_t first = local_header_of("a").size();
  const std::size_t contents = (2 * first) + 4;
  std::string bytes = zip_file({{.name = "a", .size = hole, .stored_size = hole},
                                {.name = "b", .data = "last", .offset = first + hole}});
  const std::size_t end = bytes.find("PK\6\6");
  bytes.replace(end + 48, 8, little_endian(contents + hole, 8));
  bytes.replace(end + 64, 8, little_endian(end + hole, 8));

  const TemporaryFolder folder;
  const auto path = folder.holding(bytes.substr(0, first));
  std::filesystem::resize_file(path, first + hole);  // The hole takes no room on the disk.
  std::ofstream{path, std::ios::binary | std::ios::app} << bytes.substr(first);

  const InputFile file{"test", path};
  const ZipReader archive{file};
  CHECK(archive.find("a")->size == hole);
  CHECK(archive.text(*archive.find("b"), 4) == "last");
}

TEST_CASE("each way of computing CRC-32 gives zlib's result", "[io]") {
  namespace zip = detail::io::zip;
  std::vector<std::byte> data(1000);
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = static_cast<std::byte>(i * i % 251);

  // zlib.crc32(bytes(i * i % 251 for i in range(1000)))
  constexpr std::uint32_t expected = 0x5E35712B;
  const std::span bytes{data};
  for (std::size_t cut = 0; cut <= data.size(); ++cut) {
    for (const auto extend : {zip::extend_crc32, zip::crc32_by_tables}) {
      CHECK(extend(extend(0, bytes.first(cut)), bytes.subspan(cut)) == expected);
    }
  }
}

TEST_CASE("a zip entry that was changed fails its checksum", "[io]") {
  check_refused({{"a", "123456780", check_value}}, R"("a" fails its checksum)");
}

TEST_CASE("a zip archive's sizes are checked before anything is allocated", "[io]") {
  constexpr std::uint64_t huge = ~std::uint64_t{0} - 8;
  check_refused({{.name = "a", .data = "xy", .size = huge}}, "a size that its data cannot have");
  check_refused({{.name = "a", .data = "xy", .method = 8, .size = 4000}}, "cannot have");
  check_refused({{.name = "a", .size = huge, .stored_size = huge}}, "runs past the end");
  check_refused({{.name = "a", .offset = huge}}, "corrupt");
  check_refused({{"a"}, {.name = "b", .offset = 0}}, R"("b" is not where the directory says)");
}

TEST_CASE("zip entries may share neither data nor a name", "[io]") {
  const std::string inner = local_header_of("b");
  check_refused({{"a", inner}, {.name = "b", .offset = inner.size()}}, "overlaps another entry");
  check_refused({{"a", "1"}, {"a", "2"}}, R"(two entries named "a")");
}

TEST_CASE("a zip entry that cannot be decoded is named", "[io]") {
  check_refused({{.name = "a", .flags = 1}}, R"("a" is encrypted)");
  check_refused({{.name = "a", .method = 12}}, "a method other than DEFLATE");
}

TEST_CASE("a deflated entry must hold what it declares", "[io]") {
  const std::string block = "\1\2\0\xFD\xFFhi"s;  // A last block, of two literal bytes.
#ifdef DEVSEL_WITH_ZLIB
  const TemporaryFolder folder;
  CHECK(unpack(folder.holding(zip_file({{.name = "a", .data = block, .method = 8, .size = 2}}))) ==
        "a=hi;");
  check_refused({{.name = "a", .data = block, .method = 8, .size = 3}}, "shorter than it declares");
  check_refused({{.name = "a", .data = block, .method = 8, .size = 1}}, "longer than it declares");
  check_refused({{.name = "a", .data = block.substr(0, 6), .method = 8, .size = 2}}, "has no end");
  check_refused({{.name = "a", .data = "\7", .method = 8}}, "is corrupt");
#else
  check_refused({{.name = "a", .data = block, .method = 8, .size = 2}}, "built without zlib");
#endif
}

TEST_CASE("a zip archive cut short is refused, even just after one that it holds", "[io]") {
  check_rejects_truncation(unpack, contents_of(foreign_file("nested.zip")));
}

TEST_CASE("a damaged zip archive is refused or read, and never crashes", "[io]") {
  check_survives_mutation(unpack, zip_file({{"a", "123456789", check_value}, {"b", "xy"}}));
}

}  // namespace devsel::test::zip_reader_test
