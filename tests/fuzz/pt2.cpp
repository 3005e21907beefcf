#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/exported.hpp>

#include "../graph/archive.hpp"
#include "../graph/mutation.hpp"
#include "target.hpp"

// A graph is longer than the fuzzer's inputs, so an input is a change to a stored model: a byte
// that picks the model, and then edits, each followed by a line of text that it may insert. The
// model is only loaded, since a valid graph may ask for any amount of memory when it runs.

namespace devsel::fuzz {
namespace {

const std::vector<test::Archive>& models() {
  static const std::vector<test::Archive> archives = [] {
    std::set<fs::path> paths;
    for (const fs::directory_entry& entry : fs::directory_iterator{DEVSEL_EXPORTED_CASES}) {
      // The one large model would take most of the time.
      if (entry.path().extension() == ".pt2" && entry.file_size() < 8192)
        paths.insert(entry.path());
    }
    return std::vector<test::Archive>(paths.begin(), paths.end());
  }();
  return archives;
}

}  // namespace

void write_seeds(const fs::path& corpus) {
  for (std::size_t i = 0; i < models().size(); ++i) {
    write_file(corpus / fmt::format("seed-{}", i), static_cast<char>(i) + std::string{"aaaaa\n"});
  }
}

void try_input(std::string_view bytes) {
  if (bytes.empty()) return;
  test::Archive archive = models()[static_cast<unsigned char>(bytes.front()) % models().size()];
  bytes.remove_prefix(1);

  // Each edit may double the text.
  for (int left = 6; left > 0 && bytes.size() >= test::edit_size; --left) {
    const std::string_view edit = bytes.substr(0, test::edit_size);
    bytes.remove_prefix(edit.size());
    const std::string_view text = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));

    const bool is_for_weights = static_cast<unsigned char>(edit.front()) >= 224;
    test::apply_edit(is_for_weights ? archive.weights() : archive.graph(), edit, text);
  }

  const auto model = unless_refused([&] { return load_exported(holding(archive.bytes()), "cpu"); });
  if (!model) return;
  require(!model->str().empty(), "it prints");
  require(model->state_dict().size() >= model->parameters().size(), "it saves each parameter");
  unless_refused([&] { return load_example_inputs(scratch(), "cpu"); });
}

}  // namespace devsel::fuzz
