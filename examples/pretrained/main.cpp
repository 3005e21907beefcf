// Runs a published checkpoint, unchanged. compare.py downloads the checkpoints of both models, and
// compares the results with PyTorch's.

#include <cstdint>
#include <filesystem>
#include <string>

#include <devsel/device.hpp>
#include <devsel/io.hpp>

#include "../arguments.hpp"
#include "bert.hpp"
#include "resnet.hpp"

namespace ds = devsel;
namespace bert = example::bert;

namespace {

void check_dimensions(const char* name, const ds::AnyTensor& input, int count, const char* shape) {
  if (input.dim() == count) return;
  throw ds::ShapeError(fmt::format("{} has shape {}, but must be {}", name, input.shape(), shape));
}

ds::StateDict random_image() {
  ds::manual_seed(0);
  return {{"pixel_values", ds::randn<float>({1, 3, 224, 224})}};
}

ds::StateDict classify(const ds::StateDict& weights, const ds::StateDict& input,
                       ds::Device device) {
  const auto images = input.at("pixel_values").to<float>().to(device);
  check_dimensions("pixel_values", images, 4, "[images, 3, height, width]");

  auto model = example::resnet::ResNet18{}.to(device).eval();
  model.load_state_dict(weights);
  const auto logits = model(images);

  fmt::print("ImageNet class of each image:\n{}\n", ds::argmax(logits, 1));
  fmt::print("Its probability:\n{}\n", ds::amax(ds::softmax(logits, 1), 1));
  return {{"logits", logits}};
}

/// "The cat sat on the mat", "A kitten is on a rug" and "Interest rates rose".
ds::StateDict three_sentences() {
  return {{"input_ids", ds::tensor<std::int64_t>({{101, 1996, 4937, 2938, 2006, 1996, 13523, 102},
                                                  {101, 1037, 18401, 2003, 2006, 1037, 20452, 102},
                                                  {101, 3037, 6165, 3123, 102, 0, 0, 0}})}};
}

ds::StateDict embed(const ds::StateDict& weights, const ds::StateDict& input, ds::Device device) {
  const auto ids = input.get<std::int64_t>("input_ids").to(device);
  check_dimensions("input_ids", ids, 2, "[sentences, tokens]");
  const auto mask = input.contains("attention_mask")
                        ? input.at("attention_mask").to<bool>().to(device)
                        : ids != 0;
  const auto types = input.contains("token_type_ids")
                         ? input.get<std::int64_t>("token_type_ids").to(device)
                         : ds::zeros_like(ids);

  auto model = bert::Bert{bert::mini_lm_l6}.to(device).eval();
  model.load_state_dict(weights);
  const auto [tokens, pooled] = model(ids, mask, types);
  const auto sentences = bert::sentence_embedding(tokens, mask);

  fmt::print("Similarity of each pair of sentences:\n{}\n", ds::matmul(sentences, sentences.t()));
  return {
      {"last_hidden_state", tokens}, {"pooler_output", pooled}, {"sentence_embedding", sentences}};
}

struct Task {
  ds::StateDict (*sample_input)();
  ds::StateDict (*run)(const ds::StateDict& weights, const ds::StateDict& input, ds::Device device);
};

Task task_for(const std::string& model) {
  if (model == "resnet18") return {random_image, classify};
  if (model == "minilm") return {three_sentences, embed};
  throw example::UsageError(fmt::format("MODEL must be resnet18 or minilm, not \"{}\"", model));
}

}  // namespace

int main(int argc, char** argv) {
  std::string model;
  std::string folder;
  std::string request = "auto";
  std::string input_file;
  std::string output_file;

  example::Arguments arguments{
      "Runs a published checkpoint, on a built-in sample or on the tensors in a file:\n"
      "  resnet18  timm/resnet18.a1_in1k, on normalised pixel_values\n"
      "  minilm    sentence-transformers/all-MiniLM-L6-v2, on input_ids, and on\n"
      "            attention_mask and token_type_ids if they are there"};
  arguments.positional("MODEL", model, "resnet18 or minilm");
  arguments.positional("FOLDER", folder, "the folder that holds its model.safetensors");
  arguments.device(request);
  arguments.option("--input FILE", input_file, "read the input from this safetensors file");
  arguments.option("--output FILE", output_file, "write the outputs to this safetensors file");

  return arguments.run(argc, argv, [&] {
    const Task task = task_for(model);
    const ds::Device device = ds::select_device(request);
    const ds::StateDict weights =
        ds::io::load_safetensors(std::filesystem::path{folder} / "model.safetensors");
    const ds::StateDict input =
        input_file.empty() ? task.sample_input() : ds::io::load_safetensors(input_file);
    fmt::print("Using device: {}\n", device);

    const ds::NoGrad no_grad;
    const ds::StateDict output = task.run(weights, input, device);
    if (!output_file.empty()) ds::io::save_safetensors(output_file, output);
  });
}
