#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "io/files.hpp"

namespace devsel::test::bad_safetensors_test {

using namespace std::string_literals;

StateDict load(const std::filesystem::path& path) { return io::load_safetensors(path); }

void check_header(const std::string& json, std::size_t data_size, std::string_view cause) {
  check_rejected(load, safetensors_file(json, std::string(data_size, '\0')), cause);
}

std::string entry(std::string_view name, std::string_view dtype, std::string_view shape,
                  std::string_view offsets) {
  return fmt::format(R"("{}":{{"dtype":"{}","shape":{},"data_offsets":{}}})", name, dtype, shape,
                     offsets);
}

std::string braced(std::string_view entries) { return fmt::format("{{{}}}", entries); }

std::string only(std::string_view dtype, std::string_view shape, std::string_view offsets) {
  return braced(entry("x", dtype, shape, offsets));
}

TEST_CASE("a file of another kind is named for what it is", "[io]") {
  check_rejected(load, "", "it is empty");
  check_rejected(load, "version https://git-lfs.github.com/spec/v1\nsize 9\n", "git lfs pull");
  check_rejected(load, "\n<!DOCTYPE html><title>404</title>", "HTML");
  check_rejected(load, "\xEF\xBB\xBF<HTML>Forbidden</HTML>", "HTML");
  check_rejected(load, "PK\3\4\0\0\10\10\0\0model/data.pkl"s, "use load_torch");
  check_rejected(load, "\x80\2\x8A\n\x6C\xFC\x9C\x46\xF9 j\xA8P\x19.", "use load_torch");
  check_rejected(load, "\x80\2some other pickle", "a pickle that torch.save did not write");
  check_rejected(load, "PK\3\4\0\0\10\10\0\0arr_0.npy"s, "use load_npz");
  check_rejected(load, "PK\3\4\0\0\10\10\0\0notes.txt"s, "zip archive");
  check_rejected(load, "\x1F\x8B\10\0\0\0\0\0\0\3"s, "gunzip");
  check_rejected(load, "\x93NUMPY\1\0v\0{"s, "NumPy");
  check_rejected(load, R"({"error":"not found"})", "not a safetensors file");
  check_rejected(load, safetensors_file("[1, 2]"), "not a JSON object");
}

TEST_CASE("PyTorch's archives are told apart by the members that they list last", "[io]") {
  const std::string start = "PK\3\4 model/data.pkl" + std::string(100'000, 'x');
  check_rejected(load, start + "model/constants.pkl", "it is a TorchScript archive");
  check_rejected(load, start + "model/archive_format", "torch.export; use load_exported");
  check_rejected(load, start + "model/version", "it is a pickle");
}

TEST_CASE("an index of shards is named, and text is not taken for a header's length", "[io]") {
  const std::string map = R"("weight_map": {"x": "model-00001-of-00002.safetensors"}})";
  const auto other = [](const auto& path) { return io::load_npz(path); };
  check_rejected(other, "{\n  " + map, "index of a checkpoint in shards; use load_safetensors");
  check_rejected(other, fmt::format(R"({{"metadata": {{{:900}}}, {})", "", map), "in shards");
  check_rejected(other, R"({"weight_map": {"x": "pytorch_model-1.bin"}})", "load_torch on each");
  check_rejected(other, R"({"hidden_size": 768})", "it is JSON");
  check_rejected(load, R"({"hidden_size": 768})", "it is JSON");
  check_rejected(load, "The file was moved", "not a JSON object");
}

TEST_CASE("a header whose length looks like a pickle or JSON is still read", "[io]") {
  const TemporaryFolder folder;
  CHECK(load(folder.holding(safetensors_file(fmt::format("{:<{}}", "{}", 0x0280)))).empty());
  CHECK(load(folder.holding(safetensors_file(fmt::format("{:<{}}", "{}", 0x227B)))).empty());
}

TEST_CASE("a safetensors file cut short anywhere is reported as truncated", "[io]") {
  const std::string whole = safetensors_file(only("F32", "[2]", "[0,8]"), "12345678");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    check_rejected(load, whole.substr(0, size), "truncated");
  }
}

TEST_CASE("a dtype that devsel lacks is named", "[io]") {
  check_header(only("F8_E4M3", "[2]", "[0,2]"), 2, R"("x" has dtype "F8_E4M3")");
  check_header(only("U64", "[1]", "[0,8]"), 8, R"("x" has dtype "U64")");
  check_header(only("I16", "[1]", "[0,2]"), 2, "pass io::widen_integers to load it as int32");
}

TEST_CASE("sizes are checked against the file before anything is allocated", "[io]") {
  check_rejected(load, little_endian(UINT64_MAX, 8) + "{}", "the limit is 100000000");
  check_rejected(load, little_endian(99'000'000, 8) + "{}", "truncated");
  check_header(only("U8", "[1000000000000000]", "[0,1000000000000000]"), 1, "truncated");
  check_header(only("F32", "[4294967296,4294967296]", "[0,0]"), 0, "overflows");
  check_header(only("F32", "[0,4294967296,4294967296]", "[0,0]"), 0, "overflows");
  check_header(only("U8", "[1,1,1,1,1,1,1,1,1]", "[0,1]"), 1, "more than 8");

  for (const char* shape : {"[-1]", "[1.0]", "[1e0]", "[9223372036854775808]"}) {
    check_header(only("U8", shape, "[0,1]"), 1, "where a size");
  }
}

TEST_CASE("offsets must match the shapes, and cover the data exactly", "[io]") {
  check_header(only("F32", "[3]", "[0,8]"), 8, "takes 12 bytes");
  check_header(only("F32", "[1]", "[4,0]"), 4, "takes 4 bytes");
  check_header(only("F32", "[1]", "[0,4,8]"), 8, "no pair of data_offsets");
  check_header(only("F32", "[1]", "[4,8]"), 8, "a gap");
  check_header(only("F32", "[1]", "[0,4]"), 7, "3 bytes follow the last tensor");
  check_header(braced(entry("a", "U8", "[2]", "[0,2]") + "," + entry("b", "U8", "[2]", "[1,3]")), 3,
               "an overlap");
  check_header(R"({"x":{"shape":[],"data_offsets":[0,1]}})", 1, "no dtype");
  check_header(R"({"x":{"dtype":"U8","data_offsets":[0,1]}})", 1, "no shape");
}

TEST_CASE("a key may not appear twice, however it is spelt", "[io]") {
  const std::string first = entry("a", "U8", "[0]", "[0,0]");
  check_header("{" + first + "," + entry("\\u0061", "U8", "[0]", "[0,0]") + "}", 0, R"("a" twice)");
  check_header(R"({"x":{"dtype":"U8","dtype":"F32"}})", 0, R"("dtype" twice)");
}

TEST_CASE("malformed JSON is rejected", "[io]") {
  for (const char* json : {"{", "{,}", "{} x", R"({"x)", R"({"x" {}})", R"({"x":{"shape":[1,]}})",
                           R"({"x":{"shape":[01]}})", R"({"\q":{}})", R"({"\u12":{}})",
                           R"({"\ud800":{}})", R"({"\udc00\udc00":{}})", "{\"\n\":{}}",
                           R"({"__metadata__":{"step":1}})", R"({"x":{"extra":tru}})"}) {
    INFO(json);
    check_header(json, 0, "malformed");
  }
  check_header("{}\0\0"s, 0, "malformed");

  for (const char* name :
       {"\xFF", "\x80", "\xC0\xAF", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    check_header(braced(entry(name, "U8", "[0]", "[0,0]")), 0, "UTF-8");
  }
}

TEST_CASE("deep nesting is an error, not a stack overflow", "[io]") {
  check_header(std::string{R"({"x":{"extra":)"}.append(200'000, '['), 0,
               "nested more than 64 deep");
}

TEST_CASE("a BOOL byte must be 0 or 1", "[io]") {
  check_rejected(load, safetensors_file(only("BOOL", "[2]", "[0,2]"), "\1\2"),
                 "other than 0 and 1");
}

TEST_CASE("a long name is cut short in a message", "[io]") {
  const std::string name(10'000, 'n');
  check_header(braced(entry(name, "C64", "[0]", "[0,0]")), 0, R"(nnn"... has dtype)");
}

}  // namespace devsel::test::bad_safetensors_test
