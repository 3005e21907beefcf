#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/zip/archives.hpp"

// Pickles that are spelt out opcode by opcode, as Python's pickletools documents them.

namespace devsel::test::pickle_test {

using namespace std::string_literals;
using Names = std::vector<std::string>;

StateDict load(const std::filesystem::path& path) { return io::load_torch(path, device()); }

/// The storage "0" holds the bytes 1, 2 and 3.
std::string archive_of(const std::string& opcodes) {
  return zip_file({{"m/data.pkl", "\x80\2" + opcodes + "."}, {"m/data/0", "\1\2\3"}});
}

StateDict run(const std::string& opcodes) {
  return load(TemporaryFolder{}.holding(archive_of(opcodes)));
}

void check_refused(const std::string& opcodes, std::string_view cause) {
  check_rejected(load, archive_of(opcodes), cause);
}

std::string text(const std::string& value) { return "X" + little_endian(value.size(), 4) + value; }
std::string number(std::uint64_t value) { return "\x8A\x08" + little_endian(value, 8); }

std::string repeated(std::string_view part, int count) {
  std::string whole;
  while (count-- > 0) whole += part;
  return whole;
}

std::string storage(const std::string& key = "0", std::uint64_t count = 3,
                    const std::string& view = "") {
  return "(" + text("storage") + "ctorch\nByteStorage\n" + text(key) + text("cuda:0") +
         number(count) + view + "tQ";
}

std::string tensor_of(const std::string& stored, std::uint64_t size = 3) {
  return "ctorch._utils\n_rebuild_tensor\n(" + stored + number(0) + number(size) + "\x85K\1\x85tR";
}

TEST_CASE("a call in a pickle is passed over, and is not made", "[io]") {
  const TemporaryFolder folder;
  const std::string call = "cos\nmkdir\n" + text(detail::to_utf8(folder / "made")) + "\x85R";
  CHECK(run("(" + call + "K\7t").keys() == Names{"1"});
  CHECK(folder.file_count() == 0);
}

TEST_CASE("what Python 2 and early versions of PyTorch wrote is read", "[io]") {
  const std::string view = "(U\1vK\1K\2t";
  const std::string pairs =
      "](](U\1w" + tensor_of(storage("0", 3, view), 2) + "e](I5000000000\nK\7ee";
  const StateDict state = run("ccollections\nOrderedDict\n" + pairs + "\x85R");
  CHECK(state.keys() == Names{"w", "5000000000"});
  check_values(state["w"], {2, 3});
}

TEST_CASE("a pickle's integers keep their sign and all 64 bits", "[io]") {
  const StateDict state = run("(K\xFFM\xFF\xFFJ\xFF\xFF\xFF\xFF\x8A\0\x8A\1\x80"s +
                              number(0x7FFF'FFFF'FFFF'FFFF) + "t");
  const std::vector<std::int64_t> expected{255, 65535, -1, 0, -128, 0x7FFF'FFFF'FFFF'FFFF};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(state[std::to_string(i)].item<std::int64_t>() == expected[i]);
  }
}

TEST_CASE("a bare storage is a tensor of one dimension", "[io]") {
  check_values(run(storage())[""], {1, 2, 3});
}

TEST_CASE("keys that give one name twice are an error", "[io]") {
  check_refused("}(" + text("a.b") + "K\1" + text("a") + "}" + text("b") + "K\2su",
                R"(two of its entries are named "a.b")");
  check_refused("}(K\1K\1" + text("1") + "K\2u", R"(named "1")");
}

TEST_CASE("a tensor under a key that cannot be a name is an error", "[io]") {
  check_refused("})" + tensor_of(storage()) + "s", "neither a string nor an integer");
  check_refused("}" + text("\xFF") + tensor_of(storage()) + "s", "neither a string nor an integer");
}

TEST_CASE("a tensor's description is checked against its storage", "[io]") {
  check_refused(tensor_of(storage("1")), R"(the storage "m/data/1" is missing)");
  check_refused(tensor_of(storage("0", std::uint64_t{1} << 40)), "has 3 bytes");
  check_refused(tensor_of(storage("0", ~std::uint64_t{0})), "malformed");
  check_refused(tensor_of(storage(), 4), "beyond the 3 elements");
  check_refused(tensor_of("N"), "malformed");
  check_refused("ctorch._utils\n_rebuild_future\n)R", "a kind that devsel lacks");
}

TEST_CASE("a malformed pickle is refused", "[io]") {
  check_refused("", "too few operands");
  check_refused("N(\x85", "too few operands");
  check_refused("Nt", "a mark is missing");
  check_refused("h\5", "a memo entry is unset");
  check_refused("Nr\xFF\xFF\xFF\xFF", "a memo index is out of order");
  check_refused(")Na", "something that takes none");
  check_refused("}(Nu", "a key has no value");
  check_refused("NNR", "not a tuple");
  check_refused("\xFF", "opcode 0xff is unknown");
  check_refused("\x8D" + repeated("\xFF", 8), "truncated");
  check_rejected(load, zip_file({{"data.pkl", "(d."}}), "not of protocol 2 to 5");
}

TEST_CASE("a pickle may be nested 64 deep, and may not contain itself", "[io]") {
  CHECK(run("K\1" + repeated("\x85", 64)).size() == 1);
  check_refused("K\1" + repeated("\x85", 65), "more than 64 deep");
  check_refused("K\1" + repeated("\x85", 200'000), "more than 64 deep");
  check_refused("]q\1h\1a", "contains itself");
}

TEST_CASE("a short pickle cannot expand without limit through its memo", "[io]") {
  CHECK(run("K\1" + repeated("q\1h\1\x86", 5)).size() == 32);
  check_refused("N" + repeated("q\1h\1\x86", 60), "repeat more than 100000 items");
}

TEST_CASE("a name may have 1024 bytes", "[io]") {
  CHECK(run("}" + text(std::string(1024, 'x')) + "K\1s").size() == 1);
  check_refused("}" + text(std::string(1025, 'x')) + "K\1s", "more than 1024 bytes");
  check_refused("}" + text(std::string(1000, 'x')) + "](" + std::string(100'000, 'N') + "es",
                "bytes in all");
}

TEST_CASE("a pickle's opcodes and entries are limited", "[io]") {
  check_refused(std::string(5'000'000, '('), "more than 5000000 opcodes");
  check_refused("K\1q\1(" + repeated("h\1", 1'000'001) + "t", "more than 1000000 tensors");
}

}  // namespace devsel::test::pickle_test
