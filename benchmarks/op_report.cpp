// Each kind of kernel at one large size, on the CPU and each GPU. docs/benchmarking.md gives the
// method. pytorch_twins.py has a twin of each case, which it finds by name.

#include <devsel/bench.hpp>

#include <cstdint>
#include <string_view>

#include "arguments.hpp"
#include "reporting.hpp"
#include "train/models.hpp"
#include "whole_models.hpp"

namespace ds = devsel;

namespace benchmark {
namespace {

using Indices = ds::Tensor<std::int64_t>;

Floats leaf(const Floats& x) { return x.detach().requires_grad_(); }

/// Gives a function that times `op(operands)` under a name. The operands stay on their devices.
template <class Operands>
auto measurer(Suite& suite, std::string_view kind, std::int64_t size, const Operands& operands) {
  const auto placed = one_each(suite, [&](ds::Device device) { return operands.to(device); });
  return [=, &suite](std::string_view name, auto op) {
    suite.measure({fmt::format("{}: {}", kind, name), size},
                  [&](ds::Device device) { return op(placed.at(device)); });
  };
}

struct Matrix {
  static constexpr std::int64_t columns = 1024;

  std::int64_t rows;
  Floats x = ds::randn({rows, columns});
  Floats row = ds::randn({columns});
  Indices labels = ds::randint(0, columns, {rows});
  Indices shuffled = ds::randperm(rows);

  Matrix to(ds::Device device) const {
    return {rows, x.to(device), row.to(device), labels.to(device), shuffled.to(device)};
  }
};

void measure_matrix_ops(Suite& suite, std::int64_t rows) {
  const auto measure = measurer(suite, "matrix", rows, Matrix{rows});

  measure("add a row", [](const Matrix& m) { return m.x + m.row; });
  measure("transposing copy", [](const Matrix& m) { return m.x.t().contiguous(); });
  measure("cat", [](const Matrix& m) { return ds::cat({m.x, m.x}, 1); });
  measure("embedding", [](const Matrix& m) { return ds::embedding(m.shuffled, m.x); });
  measure("sum", [](const Matrix& m) { return ds::sum(m.x); });
  measure("sum of each row", [](const Matrix& m) { return ds::sum(m.x, 1); });
  measure("sum of each column", [](const Matrix& m) { return ds::sum(m.x, 0); });
  measure("argmax", [](const Matrix& m) { return ds::argmax(m.x, 1); });
  measure("var", [](const Matrix& m) { return ds::var(m.x, 1); });
  measure("cumsum", [](const Matrix& m) { return ds::cumsum(m.x, 1); });
  measure("sort", [](const Matrix& m) { return ds::sort(m.x).values; });
  measure("topk", [](const Matrix& m) { return ds::topk(m.x, 5).values; });
  measure("randn", [](const Matrix& m) { return ds::randn_like(m.x); });
  measure("dropout", [](const Matrix& m) { return ds::dropout(m.x, 0.1); });
  measure("softmax", [](const Matrix& m) { return ds::softmax(m.x, 1); });
  measure("layer_norm",
          [](const Matrix& m) { return ds::layer_norm(m.x, {Matrix::columns}, m.row, m.row); });

  measure("layer_norm and gradients", [](const Matrix& m) {
    const Floats x = leaf(m.x);
    ds::layer_norm(x, {Matrix::columns}, leaf(m.row), leaf(m.row)).backward(m.x);
    return x.grad();
  });
  measure("cross_entropy and gradient", [](const Matrix& m) {
    const Floats x = leaf(m.x);
    ds::cross_entropy(x, m.labels).backward();
    return x.grad();
  });
}

/// As in the first stage of a ResNet.
struct Images {
  std::int64_t batch;
  Floats x = ds::randn({batch, 64, 56, 56});
  Floats filters = ds::randn({64, 64, 3, 3});
  Floats scale = ds::randn({64});

  Images to(ds::Device device) const {
    return {batch, x.to(device), filters.to(device), scale.to(device)};
  }
};

void measure_image_ops(Suite& suite, std::int64_t batch) {
  const auto measure = measurer(suite, "images", batch, Images{batch});

  measure("conv2d", [](const Images& i) { return ds::conv2d(i.x, i.filters, {}, {.padding = 1}); });
  measure("conv2d and gradients", [](const Images& i) {
    const Floats filters = leaf(i.filters);
    ds::conv2d(leaf(i.x), filters, {}, {.padding = 1}).backward(i.x);
    return filters.grad();
  });
  measure("batch_norm", [](const Images& i) {
    return ds::batch_norm(i.x, {}, {}, i.scale, i.scale, /*training=*/true);
  });
  measure("max_pool2d", [](const Images& i) { return ds::max_pool2d(i.x, 2); });
  measure("adaptive_avg_pool2d", [](const Images& i) { return ds::adaptive_avg_pool2d(i.x, 1); });
}

void measure_attention(Suite& suite, std::int64_t batch) {
  const auto attend = [](ds::Device, const Floats& x) {
    return ds::scaled_dot_product_attention(x, x, x);
  };
  suite.measure({"attention", batch}, attend, ds::randn({batch, 12, 128, 64}));
}

void measure_cnn(Suite& suite, std::int64_t batch) {
  auto trainees = Trainee<>::on_each(suite, example::cnn);
  const auto step = [&](ds::Device device, const Floats& x, const Indices& labels) {
    return trainees.at(device).step(x, labels);
  };
  suite.measure({"training step, CNN", batch}, step, ds::randn({batch, 1, 28, 28}),
                ds::arange<std::int64_t>(batch) % 10);
}

void report(bool smoke, const Reporting& reporting) {
  using ds::bench::Sampling;
  const Sampling sampling = smoke ? Sampling{.warmup = 0, .min_samples = 1, .min_seconds = 0}
                                  : Sampling{.min_seconds = 0.1};

  reporting.run(sampling, [&](Suite& suite) {
    measure_matrix_ops(suite, smoke ? 4 : 16384);
    measure_image_ops(suite, smoke ? 1 : 64);
    measure_attention(suite, smoke ? 1 : 32);
    measure_cnn(suite, smoke ? 2 : 128);

    for (const ds::DType precision : {ds::DType::float32, ds::DType::bfloat16}) {
      const WholeModels models{suite, precision};
      smoke ? models.resnet_step(4, 64, 2) : models.resnet_step(64, 224, 32);
      models.gpt_step(
          smoke ? example::gpt::tiny
                : example::gpt::Config{.context = 256, .width = 384, .heads = 6, .layers = 6});
      smoke ? models.frozen_resnet(4, 32) : models.frozen_resnet(64, 224);
    }
  });
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  example::Arguments arguments{"Times each kind of op on the CPU and each GPU."};
  benchmark::Reporting reporting;
  reporting.add_options(arguments);

  bool smoke = false;
  arguments.flag("--smoke", smoke, "use small sizes, only to show that everything runs");

  return arguments.run(argc, argv, [&] { benchmark::report(smoke, reporting); });
}
