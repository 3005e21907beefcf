// Exported models against the ports of the same architectures in examples/pretrained. Each pair
// shares its weights, since where those lie in memory moves a small model's time by up to a tenth.

#include <cstdint>
#include <string>

#include <devsel/exported.hpp>

#include "arena.hpp"
#include "folder.hpp"
#include "pretrained/bert.hpp"
#include "pretrained/resnet.hpp"

namespace peers {
namespace {

namespace ds = devsel;

void compare_with_port(const Arena& arena, const std::string& name, const Work& exported,
                       const Work& port) {
  arena.run(name, {in_this_process("exported", exported), in_this_process("the port", port)});
}

}  // namespace

void compare_exported(Arena& arena) {
  if (!arena.wants("exported")) return;
  const Folder folder;
  Worker{{arena.options.python, DEVSEL_EXPORT_MODELS, folder.path}}.contender("");
  const ds::NoGrad no_grad;

  const auto resnet = ds::load_exported(folder.path / "resnet18.pt2");
  auto resnet_port = example::resnet::ResNet18{}.eval();
  resnet_port.load_state_dict(resnet.state_dict(), /*strict=*/true, /*assign=*/true);
  const auto image = ds::randn({1, 3, 224, 224});
  compare_with_port(
      arena, "exported resnet18 1", [&] { resnet(image); }, [&] { resnet_port(image); });

  const auto bert = ds::load_exported(folder.path / "minilm.pt2");
  auto bert_port = example::bert::Bert{example::bert::mini_lm_l6}.eval();
  bert_port.load_state_dict(bert.state_dict(), /*strict=*/false, /*assign=*/true);
  for (const ds::Shape& shape : {ds::Shape{1, 16}, ds::Shape{32, 64}}) {
    const auto ids = ds::randint(example::bert::mini_lm_l6.vocab_size, shape);
    const auto mask = ds::ones<std::int64_t>(shape);
    const auto types = ds::zeros<std::int64_t>(shape);
    compare_with_port(
        arena, fmt::format("exported minilm {} {}", shape[0], shape[1]),
        [&] { bert(ids, mask, types); }, [&] { bert_port(ids, mask != 0, types); });
  }
}

}  // namespace peers
