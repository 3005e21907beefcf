// The model of examples/generate against llama.cpp, at SmolLM2-135M's size and with random weights:
// a prompt of 128 tokens, and then 32 more, one at a time.

#include <cstddef>
#include <cstdint>
#include <string>

#include <devsel/device.hpp>

#include "arena.hpp"
#include "folder.hpp"
#include "generate/llama.hpp"

namespace peers {
namespace {

namespace ds = devsel;
namespace llama = example::llama;

constexpr std::int64_t prompt_length = 128;
constexpr int new_tokens = 32;

/// How fast generation reads the weights, as a share of how fast a float matrix of as many bytes
/// is read by its product with a vector. That is the quickest way to read memory that we have
/// found.
void compare_with_memory(const Arena& arena, const ds::nn::ModuleBase& model,
                         const Work& generate) {
  std::size_t bytes = 0;
  for (const ds::AnyTensor& weights : model.buffers()) bytes += weights.nbytes();
  constexpr std::size_t columns = 4096;
  const auto matrix = ds::ones({bytes / sizeof(float) / columns, columns});
  const auto vector = ds::ones({columns});
  const auto read = [&] {
    for (int token = 0; token < new_tokens; ++token) ds::matmul(matrix, vector);
  };

  const Comparison result = compare(
      {in_this_process("devsel", generate), in_this_process("reading", read)}, arena.schedule())[0];
  fmt::print("  share of the memory's {:.1f} GB/s: {}\n",
             new_tokens * static_cast<double>(bytes) / result.peer_seconds / 1e9,
             Arena::ratio(result.speedup));
}

template <class W>
void compare_llama(Arena& arena, const std::string& weights) {
  const std::string prompt_name = "prompt " + weights;
  const std::string generate_name = "generate " + weights;
  if (!arena.wants(prompt_name) && !arena.wants(generate_name)) return;

  const llama::Llama<W> model{llama::Config{}};
  const auto ids = ds::arange(prompt_length);
  llama::Cache cache;
  const auto prompt = [&] {
    cache.length = 0;
    model(ids, cache);
  };
  const auto generate = [&] {
    cache.length = prompt_length;
    for (int token = 0; token < new_tokens; ++token) model(ids.narrow(0, 0, 1), cache);
  };
  prompt();

  const Folder folder;
  Peer llama_cpp = arena.peer({arena.options.python, DEVSEL_LLAMA_WORKER}, folder.path);
  if (arena.wants(prompt_name)) arena.run(prompt_name, prompt, llama_cpp);
  if (arena.wants(prompt_name) && std::same_as<W, ds::BFloat16>) {
    const ds::Autocast autocast;  // llama.cpp always rounds its activations.
    arena.run("  under Autocast",
              {in_this_process("devsel", prompt), llama_cpp.plain.contender(prompt_name),
               llama_cpp.tuned.contender(prompt_name)});
  }
  if (!arena.wants(generate_name)) return;
  arena.run(generate_name, generate, llama_cpp);
  compare_with_memory(arena, model, generate);
}

}  // namespace

void compare_generation(Arena& arena) {
  const ds::NoGrad no_grad;
  compare_llama<ds::BFloat16>(arena, "bfloat16");
  compare_llama<ds::Int8Blocks>(arena, "int8");
}

}  // namespace peers
