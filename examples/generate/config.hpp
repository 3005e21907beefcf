#pragma once

// The settings in a Hugging Face folder's config.json.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace example::llama {

struct Config {
  std::int64_t vocab_size = 49152;
  std::int64_t hidden_size = 576;
  std::int64_t intermediate_size = 1536;
  std::int64_t num_hidden_layers = 30;
  std::int64_t num_attention_heads = 9;
  std::int64_t num_key_value_heads = 3;
  std::int64_t head_dim = 64;
  std::int64_t max_position_embeddings = 8192;
  double rms_norm_eps = 1e-5;
  double rope_theta = 100000;
  bool tie_word_embeddings = true;
  std::vector<std::int64_t> eos_token_id = {2};
};

/// Finds values by their keys, which are unique in such a file.
class ConfigFile {
 public:
  explicit ConfigFile(const std::filesystem::path& path) : path_{path.string()} {
    std::ifstream file{path};
    if (!std::getline(file, text_, '\0')) throw std::runtime_error{"cannot read " + path_};
  }

  /// The text of a value or of a flat list, which is empty if it is absent or null.
  std::string value(const std::string& key) const {
    const std::size_t at = text_.find('"' + key + '"');
    const std::size_t start =
        text_.find_first_not_of(": \t\r\n", at == std::string::npos ? at : at + key.size() + 2);
    if (start == std::string::npos) return {};
    const bool is_list = text_[start] == '[';
    const std::size_t first = is_list ? start + 1 : start;
    const std::string found =
        text_.substr(first, text_.find_first_of(is_list ? "]" : ",} \r\n", first) - first);
    return found == "null" ? "" : found;
  }

  template <class Number>
  Number number(const std::string& key, std::optional<Number> fallback = {}) const {
    if (fallback && value(key).empty()) return *fallback;
    Number found{};
    if (!(std::istringstream{value(key)} >> found) || found <= 0)
      throw std::runtime_error{path_ + " has no positive " + key};
    return found;
  }

  void require(const std::string& key, const std::string& supported) const {
    if (value(key).empty() || value(key) == supported) return;
    throw std::runtime_error{path_ + " has the " + key + " " + value(key) +
                             ", and this program runs only " + supported};
  }

 private:
  std::string path_;
  std::string text_;
};

inline Config read_config(const std::filesystem::path& folder) {
  using Size = std::int64_t;
  const ConfigFile file{folder / "config.json"};
  file.require("model_type", "\"llama\"");
  file.require("hidden_act", "\"silu\"");
  file.require("rope_type", "\"default\"");
  file.require("rope_scaling", "null");

  const auto hidden = file.number<Size>("hidden_size");
  const auto heads = file.number<Size>("num_attention_heads");
  Config config{.vocab_size = file.number<Size>("vocab_size"),
                .hidden_size = hidden,
                .intermediate_size = file.number<Size>("intermediate_size"),
                .num_hidden_layers = file.number<Size>("num_hidden_layers"),
                .num_attention_heads = heads,
                .num_key_value_heads = file.number<Size>("num_key_value_heads", heads),
                .head_dim = file.number<Size>("head_dim", hidden / heads),
                .max_position_embeddings = file.number<Size>("max_position_embeddings"),
                .rms_norm_eps = file.number<double>("rms_norm_eps"),
                .rope_theta = file.number<double>("rope_theta", 10000),
                .tie_word_embeddings = file.value("tie_word_embeddings") == "true",
                .eos_token_id = {}};

  std::istringstream ends{file.value("eos_token_id")};
  for (Size id = 0; ends >> id; ends.ignore()) config.eos_token_id.push_back(id);
  return config;
}

}  // namespace example::llama
