#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/io/torch/archive.hpp>
#include <devsel/io/torch/storage.hpp>

#include "io/zip/archives.hpp"

namespace devsel::test::torch_test {

using namespace std::string_literals;
using detail::io::InputFile;
using detail::io::ZipReader;
using Names = std::vector<std::string>;

StateDict load(const std::filesystem::path& path) { return io::load_torch(path, device()); }

void check_refused(const std::string& name, std::string_view cause) {
  check_rejected(load, contents_of(foreign_file(name)), cause);
}

const detail::Storage* storage_of(const AnyTensor& tensor) {
  return handle_of(tensor)->storage.get();
}

Names checkpoints() {
  Names names{"checkpoint_2.pt", "checkpoint_3.pt", "checkpoint_4.pt",
              "checkpoint_5.pt", "legacy_2.pt",     "legacy_4.pt"};
#ifdef DEVSEL_WITH_ZLIB
  names.emplace_back("deflated.pt");
#endif
  return names;
}

TEST_CASE("a checkpoint's tensors and numbers are read from every format and protocol", "[io]") {
  const StateDict expected{{"epoch", make<std::int64_t>(3)},
                           {"state_dict.weight", make({{1, 2}})},
                           {"state_dict.bias", make({3})},
                           {"optimizer.state.0.step", make(5)},
                           {"optimizer.groups.0.betas.0", make<double>(0.5)},
                           {"optimizer.groups.0.betas.1", make<std::int64_t>(-2)},
                           {"views.0", counting({6})},
                           {"views.1", make({2, 3, 4, 5})},
                           {"views.2", make({{0, 3}, {1, 4}, {2, 5}})},
                           {"views.3", make({1, 1, 1})},
                           {"views.4", counting({0})},
                           {"wrapped.0", make({6})},
                           {"wrapped.1", make({7})},
                           {"hyper_parameters.frozen", make<bool>(true)},
                           {"hyper_parameters.seed", make<std::int64_t>(std::int64_t{1} << 40)},
                           {"numpy.0", make<double>(-0.1)},
                           {"numpy.1", make<double>(1.5)},
                           {"numpy.2", make<std::int64_t>(-200)},
                           {"numpy.3", make<bool>(true)},
                           {"milestones.30", make<std::int64_t>(1)}};

  for (const std::string& file : checkpoints()) {
    const StateDict state = load(foreign_file(file));
    REQUIRE(state.keys() == expected.keys());
    for (const auto& [name, tensor] : state) {
      INFO(file << ": " << name);
      CHECK(tensor.device() == expected[name].device());
      check_identical(tensor, expected[name]);
    }
  }
}

TEST_CASE("tensors that shared memory in PyTorch share it when they are loaded", "[io]") {
  for (const std::string& file : checkpoints()) {
    const StateDict state = load(foreign_file(file));
    state.get<float>("views.0") += 10;
    check_values(state["views.1"], {12, 13, 14, 15});
    check_values(state["views.2"], {10, 13, 11, 14, 12, 15});
    CHECK(storage_of(state["state_dict.weight"]) != storage_of(state["state_dict.bias"]));
  }
}

TEST_CASE("a checkpoint's state dict loads into a model", "[io]") {
  nn::Linear<float> model{2, 1};
  model.to(device()).load_state_dict(load(foreign_file("checkpoint_2.pt")).subset("state_dict."));
  check_values(model(make({{10, 100}})), {213});
}

TEST_CASE("load_torch keeps each dtype", "[io]") {
  const StateDict state = load(foreign_file("dtypes.pt"));
  CHECK(state.size() == 8);
  for (const auto& [name, tensor] : state) {
    CHECK(std::string{to_string(tensor.dtype())} == name);
    check_values(tensor, {1, 0, 1});
  }
}

TEST_CASE("load_torch widens narrow integers on request", "[io]") {
  check_refused("narrow.pt", "pass io::widen_integers to load it as int32");

  const StateDict state = io::load_torch(foreign_file("narrow.pt"), device(), io::widen_integers);
  check_identical(state["int8"], make<std::int8_t>({-128, 1}));
  check_identical(state["int16"], make<std::int32_t>({-32768, 1}));
  check_identical(state["uint16"], make<std::int32_t>({65535, 1}));
  check_identical(state["uint32"], make<std::int64_t>({4294967295, 1}));
}

TEST_CASE("a tensor that was saved alone has the empty name", "[io]") {
  check_values(load(foreign_file("tensor.pt"))[""], {1, 2});
}

TEST_CASE("load_torch gives shapes without values on meta", "[io]") {
  const StateDict state = io::load_torch(foreign_file("checkpoint_2.pt"), "meta");
  CHECK(state["views.2"].device().is_meta());
  CHECK(state["views.2"].shape() == Shape{3, 2});
}

TEST_CASE("a tensor that devsel cannot represent is named, and never dropped", "[io]") {
  check_refused("sparse.pt", R"("x" is sparse; convert it with PyTorch's to_dense())");
  check_refused("quantised.pt", R"("x" is quantised)");
  check_refused("complex.pt", R"("x" has dtype "complex64")");
  check_refused("float8.pt", R"("x" has dtype "float8_e4m3fn")");
  check_refused("nine_dimensions.pt", R"("x" has 9 dimensions)");
  check_refused("meta.pt", R"("x" was saved from the meta device)");
  check_refused("negated.pt", R"("x" is a negated view)");
}

TEST_CASE("a file that holds a model and not its weights gets advice", "[io]") {
  check_refused("whole_model.pt", R"(a whole "torch.nn.modules.linear.Linear" object)");
  check_refused("nested_model.pt", "replace each such object with its state_dict()");
  check_rejected(load, zip_file({{"m/data.pkl"}, {"m/constants.pkl"}}), "torch.jit.load");
  check_rejected(load, zip_file({{"m/archive_format", "pt2"}}), "use load_exported");
}

TEST_CASE("load_torch names a file of another kind", "[io]") {
  check_refused("stored.npz", "use load_npz");
  check_refused("nested.zip", "unpack it first");
  check_rejected(load, safetensors_file("{}"), "use load_safetensors");
  check_rejected(load, "\x80\4}.", "a pickle that torch.save did not write");
  check_rejected(load, zip_file({{"a/data.pkl"}, {"b/data.pkl"}}), "more than one data.pkl");
  check_rejected(load, zip_file({{"data.pkl"}, {"byteorder", "big"}}), "big-endian");
}

TEST_CASE("a changed weight is noticed if PyTorch wrote checksums", "[io]") {
  std::string bytes = contents_of(foreign_file("tensor.pt"));
  bytes[bytes.find("\0\0\x80\x3F\0\0\0\x40"s)] = 1;
  check_rejected(load, bytes, R"("tensor/data/0" fails its checksum)");

  check_values(load(foreign_file("no_checksums.pt"))["weight"], {1, 2});
}

TEST_CASE("a file from torch.save that is cut short is reported as truncated", "[io]") {
  check_rejects_truncation(load, contents_of(foreign_file("no_checksums.pt")));
  check_rejects_truncation(load, contents_of(foreign_file("legacy_2.pt")));
}

TEST_CASE("a damaged file from torch.save is refused or read, and never crashes", "[io]") {
  check_survives_mutation(load, contents_of(foreign_file("no_checksums.pt")));
  check_survives_mutation(load, contents_of(foreign_file("legacy_2.pt")));
  check_survives_mutation(load, contents_of(foreign_file("legacy_4.pt")));
}

TEST_CASE("arguments in an archive inside another are read in order", "[io]") {
  const InputFile file{"test", foreign_file("nested.zip")};
  const ZipReader outer{file};
  for (const auto& entry : outer.entries()) {
#ifndef DEVSEL_WITH_ZLIB
    if (entry.is_deflated) continue;
#endif
    const StateDict inputs = read_torch_archive(ZipReader{outer, entry}, device());
    CHECK(inputs.keys() == Names{"0.0", "0.1", "1.mask"});
    check_identical(inputs["0.1"], make<std::int64_t>({2}));
  }
}

TEST_CASE("a storage holds whole elements, and its bools are 0 or 1", "[io]") {
  const TemporaryFolder folder;
  const InputFile file{"test", folder.holding(zip_file({{"a", "\0\1\xFF"s}}))};
  const ZipReader archive{file};
  const auto read = [&](DType dtype) {
    return read_storage(archive, archive.entries()[0], dtype, device());
  };
  CHECK(bytes_of(read(DType::boolean)) == "\0\1\1"s);
  CHECK_ERROR(FormatError, "not a whole number of float16", read(DType::float16));
}

TEST_CASE("a stored view must lie within its storage", "[io]") {
  const InputFile file{"test", foreign_file("tensor.pt")};
  const auto view = [&](const Shape& sizes, const Shape& strides, std::int64_t offset) {
    return stored_view(file, "x", counting({6}), sizes, strides, offset);
  };
  constexpr std::int64_t huge = std::int64_t{1} << 62;

  check_values(view({2, 2}, {3, 1}, 1), {1, 2, 4, 5});
  check_values(view({1}, {huge}, 5), {5});
  CHECK(view({0, 2}, {huge, huge}, huge).numel() == 0);
  CHECK_ERROR(FormatError, "beyond the 6 elements", view({2, 2}, {3, 1}, 2));
  CHECK_ERROR(FormatError, "beyond the 6 elements", view({5}, {huge}, 0));
  CHECK_ERROR(FormatError, "overflow", view({huge}, {0}, 0));
  CHECK_ERROR(FormatError, "no tensor can have", view({2}, {-1}, 1));
  CHECK_ERROR(FormatError, "no tensor can have", view({2}, {1}, -1));
  CHECK_ERROR(FormatError, "no tensor can have", view({2}, {}, 0));
}

}  // namespace devsel::test::torch_test
