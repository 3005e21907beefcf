// Continues each line of token ids on the standard input. chat.py adds the model's tokenizer.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <filesystem>
#include <iostream>
#include <sstream>

#include <devsel/io.hpp>

#include "../arguments.hpp"
#include "llama.hpp"
#include "sampling.hpp"

namespace ds = devsel;
namespace fs = std::filesystem;
using namespace example::llama;

namespace {

struct Options {
  std::string folder;
  std::string weights = "bfloat16";
  std::string save;
  std::string logits;
  std::int64_t tokens = 64;
  Sampling sampling;
};

using Tokens = std::vector<std::int64_t>;

Tokens parse_tokens(const std::string& line) {
  Tokens tokens;
  std::istringstream words{line};
  for (std::int64_t token = 0; words >> token;) tokens.push_back(token);
  if (tokens.empty() || !words.eof())
    throw std::runtime_error{"a line must hold token ids, with spaces between them"};
  return tokens;
}

/// A model, and the sequence that it has seen last.
template <class W>
class Generator {
 public:
  Generator(const Options& options, ds::Device device)
      : options_{options}, device_{device}, model_{[&] {
          const ds::DefaultDevice shapes_only{"meta"};
          return Llama<W>{read_config(options.folder)};
        }()} {
    model_.load_state_dict(ds::io::load_safetensors(options.folder, device), /*strict=*/true,
                           /*assign=*/true);
  }

  /// Writes a folder that loads with no conversion, and has the tokenizer that chat.py needs.
  void save(const fs::path& folder) const {
    ds::StateDict state = model_.state_dict();
    if (model_.config.tie_word_embeddings) state.erase("lm_head.weight");
    fs::create_directories(folder);
    if (fs::equivalent(folder, options_.folder))
      throw std::runtime_error{"--save would replace the model's own weights"};
    ds::io::save_safetensors(folder / "model.safetensors", state);

    for (const char* name : {"config.json", "generation_config.json", "tokenizer.json",
                             "tokenizer_config.json", "chat_template.jinja"}) {
      const fs::path original = fs::path{options_.folder} / name;
      if (fs::exists(original))
        fs::copy_file(original, folder / name, fs::copy_options::overwrite_existing);
    }
  }

  /// Prints each token as it comes, and returns the logits from which each was drawn if those are
  /// wanted.
  std::vector<Tensor> extend(Tokens sequence) {
    const Config& config = model_.config;
    const auto prompt = std::ssize(sequence);
    if (prompt >= config.max_position_embeddings)
      throw std::runtime_error{"the prompt fills the model's whole context"};

    std::vector<Tensor> all_logits;
    while (std::ssize(sequence) <
           std::min(prompt + options_.tokens, config.max_position_embeddings)) {
      const Tensor logits = logits_after(sequence);
      if (!options_.logits.empty()) all_logits.push_back(logits);
      sequence.push_back(next_token(logits, options_.sampling));
      std::cout << sequence.back() << ' ' << std::flush;
      if (std::ranges::count(config.eos_token_id, sequence.back()) > 0) break;
    }
    std::cout << '\n' << std::flush;
    return all_logits;
  }

 private:
  /// Runs only the tokens that follow what the cache already holds.
  Tensor logits_after(const Tokens& sequence) {
    const auto fresh =
        std::mismatch(sequence.begin(), sequence.end() - 1, seen_.begin(), seen_.end()).first;
    cache_.length = fresh - sequence.begin();
    seen_ = sequence;
    return model_(ds::from_vector(Tokens{fresh, sequence.end()}, {-1}, device_), cache_);
  }

  const Options& options_;
  ds::Device device_;
  Llama<W> model_;
  Cache cache_;
  Tokens seen_;
};

template <class W>
void run(const Options& options, ds::Device device) {
  Generator<W> generator{options, device};
  if (!options.save.empty()) return generator.save(options.save);

  const ds::NoGrad no_grad;
  std::vector<Tensor> logits;
  for (std::string line; std::getline(std::cin, line);) {
    for (const Tensor& each : generator.extend(parse_tokens(line))) logits.push_back(each);
  }
  if (!logits.empty()) ds::io::save_npy(options.logits, ds::stack(logits));
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  std::string request = "auto";
  std::uint64_t seed = 0;

  example::Arguments arguments{
      "Continues each line of token ids on the standard input with a Llama model."};
  arguments.positional("FOLDER", options.folder, "has config.json and the weights as safetensors");
  arguments.device(request);
  arguments.option("--weights TYPE", options.weights, "float32, bfloat16, float16 or int8");
  arguments.option("--tokens N", options.tokens, "the most to add to a line", 1);
  arguments.option("--temperature X", options.sampling.temperature, "0 takes the likeliest token",
                   0.0);
  arguments.option("--top-k N", options.sampling.top_k, "draws among this many tokens", 1);
  arguments.option("--top-p X", options.sampling.top_p,
                   "and among the fewest that have this chance", 0.0);
  arguments.option("--seed N", seed, "for the draws", 0);
  arguments.option("--logits FILE", options.logits, "saves the logits of every new token as .npy");
  arguments.option("--save FOLDER", options.save, "writes the converted weights there, and stops");

  return arguments.run(argc, argv, [&] {
    const ds::Device device = ds::select_device(request);
    fmt::print(stderr, "Using device: {}\n", device);
    ds::manual_seed(seed);

    if (options.weights == "float32") return run<float>(options, device);
    if (options.weights == "bfloat16") return run<ds::BFloat16>(options, device);
    if (options.weights == "float16") return run<ds::Half>(options, device);
    if (options.weights == "int8") return run<ds::Int8Blocks>(options, device);
    throw example::UsageError{"--weights must be float32, bfloat16, float16 or int8"};
  });
}
