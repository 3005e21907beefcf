// Exported and frozen models.

#include <devsel/exported.hpp>
#include <devsel/freeze.hpp>

#include <filesystem>

#include "use.hpp"

namespace names {

void exported(const std::filesystem::path& path, const Floats& x, ds::Device device) {
  ds::nn::Exported model = ds::load_exported(path, device);
  are<ds::nn::Exported>(ds::load_exported(path), ds::load_exported<ds::Half>(path, device));

  const std::vector<ds::AnyTensor> inputs = ds::load_example_inputs(path, device);
  const ds::Outputs out = model(inputs, [](const ds::nn::Exported::Step& step) {
    are<std::size_t>(step.op.size(), step.source.size(), step.results.size());
  });
  are<Floats>(model(x, x).get<float>(0), out.get<float>("logits"));
  are<ds::AnyTensor>(out[0], out["logits"]);
  are<std::size_t>(out.size(), out.names().size(), model.op_counts().size());
}

void frozen(ds::Frozen<Floats>& model, const Floats& x) {
  model.set_num_threads(1);
  model.run();
  are<Floats>(model(x), model.input<float>(0), model.output<float>(0));
  are<std::string>(fmt::format("{}{}", model, model.profile()));
}

}  // namespace names
