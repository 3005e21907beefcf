// libtorch's side of the comparisons; worker.hpp describes what it reads and prints.
//
//   libtorch_worker THREADS FASHION_MNIST_FOLDER [--tuned]
//
// Tuned, it flushes denormals, infers in InferenceMode, writes into outputs made in advance, calls
// the fused Adam kernel, and gathers each batch with index_select in place of a DataLoader.

#include <zlib.h>

#include <cstdint>
#include <iostream>
#include <memory>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <torch/torch.h>

#include "work.hpp"

namespace {

using peers::Work;
using torch::Tensor;
using Sizes = std::vector<std::int64_t>;

Tensor read_bytes(const std::string& path, long header, const Sizes& shape) {
  Tensor bytes = torch::empty(shape, torch::kUInt8);
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file{gzopen(path.c_str(), "rb"), &gzclose};
  if (!file || gzseek(file.get(), header, SEEK_SET) != header ||
      gzread(file.get(), bytes.data_ptr(), static_cast<unsigned>(bytes.numel())) != bytes.numel()) {
    throw std::runtime_error("cannot read " + path);
  }
  return bytes;
}

/// Gives its samples as torch::data::datasets::MNIST does.
struct FashionMnist : torch::data::Dataset<FashionMnist> {
  static constexpr std::int64_t count = 60000;
  Tensor images;
  Tensor labels;

  explicit FashionMnist(const std::string& folder)
      : images{read_bytes(folder + "/train-images-idx3-ubyte.gz", 16, {count, 1, 28, 28}) / 255},
        labels{read_bytes(folder + "/train-labels-idx1-ubyte.gz", 8, {count}).to(torch::kInt64)} {}

  torch::data::Example<> get(std::size_t index) override {
    return {images[static_cast<std::int64_t>(index)], labels[static_cast<std::int64_t>(index)]};
  }

  std::optional<std::size_t> size() const override { return count; }
};

struct Trainer {
  torch::nn::Sequential model{torch::nn::Flatten{}, torch::nn::Linear{784, 256},
                              torch::nn::ReLU{},    torch::nn::Linear{256, 128},
                              torch::nn::ReLU{},    torch::nn::Linear{128, 10}};
  torch::optim::Adam optimizer{model->parameters(), 1e-3};
  bool is_fused;

  explicit Trainer(bool fuses) : is_fused{fuses} {
    for (const Tensor& parameter : parameters_) {
      means_.push_back(torch::zeros_like(parameter));
      squares_.push_back(torch::zeros_like(parameter));
    }
  }

  void step(const Tensor& images, const Tensor& labels) {
    optimizer.zero_grad();
    torch::cross_entropy_loss(model->forward(images), labels).backward();
    is_fused ? fused_step() : static_cast<void>(optimizer.step());
  }

 private:
  void fused_step() {
    const torch::NoGradGuard no_grad;
    std::vector<Tensor> grads;
    for (const Tensor& parameter : parameters_) grads.push_back(parameter.grad());
    const std::vector<Tensor> steps(parameters_.size(), steps_.add_(1));
    at::_fused_adam_(parameters_, grads, means_, squares_, {}, steps, 1e-3, 0.9, 0.999, 0, 1e-8,
                     false, false);
  }

  std::vector<Tensor> parameters_ = model->parameters();
  std::vector<Tensor> means_;
  std::vector<Tensor> squares_;
  Tensor steps_ = torch::zeros({});
};

Work product(const Sizes& sizes, bool transposed) {
  const std::int64_t m = sizes.at(0);
  const std::int64_t k = sizes.at(1);
  const std::int64_t n = sizes.at(2);
  return
      [a = torch::randn({m, k}), b = transposed ? torch::randn({n, k}).t() : torch::randn({k, n}),
       out = torch::empty({m, n})]() mutable { torch::mm_out(out, a, b); };
}

Work elementwise(const std::string& op, const Sizes& shape, bool is_tuned) {
  const Tensor a = torch::randn(shape);
  const Tensor b = torch::randn(shape);
  Tensor out = torch::empty(shape);

  if (is_tuned && op == "add") return [=]() mutable { torch::add_out(out, a, b); };
  if (is_tuned && op == "exp") return [=]() mutable { torch::exp_out(out, a); };
  if (is_tuned && op == "gelu") return [=]() mutable { torch::gelu_out(out, a); };
  if (is_tuned && op == "softmax") return [=]() mutable { torch::_softmax_out(out, a, -1, false); };

  if (op == "add") return [=] { torch::add(a, b); };
  if (op == "exp") return [=] { torch::exp(a); };
  if (op == "gelu") return [=] { torch::gelu(a); };
  if (op == "softmax") return [=] { torch::softmax(a, -1); };
  if (op != "layer_norm") throw std::runtime_error("there is no case named " + op);

  const std::int64_t width = shape.back();
  return [=, weight = torch::randn({width}), bias = torch::randn({width})] {
    torch::layer_norm(a, {width}, weight, bias);
  };
}

Work training(const std::string& name, std::int64_t batch, const FashionMnist& data,
              bool is_tuned) {
  const auto trainer = std::make_shared<Trainer>(is_tuned);

  if (name == "mlp-forward") {
    return [=, image = data.images.narrow(0, 0, batch)] {
      const c10::InferenceMode inference{is_tuned};
      const torch::NoGradGuard no_grad;
      trainer->model->forward(image);
    };
  }
  if (name == "mlp-step") {
    return [=, first = std::int64_t{0}]() mutable {
      first = (first + batch) % (FashionMnist::count - batch);
      trainer->step(data.images.narrow(0, first, batch), data.labels.narrow(0, first, batch));
    };
  }

  const bool trains = name == "mlp-epoch";
  if (is_tuned) {
    return [=] {
      for (const Tensor& rows : torch::randperm(FashionMnist::count).split(batch)) {
        const Tensor images = data.images.index_select(0, rows);
        const Tensor labels = data.labels.index_select(0, rows);
        if (trains) trainer->step(images, labels);
      }
    };
  }

  const std::shared_ptr loader = torch::data::make_data_loader(
      FashionMnist{data}.map(torch::data::transforms::Stack<>()), static_cast<std::size_t>(batch));
  return [=] {
    for (const torch::data::Example<>& samples : *loader) {
      if (trains) trainer->step(samples.data, samples.target);
    }
  };
}

/// The model Stream of export_for_engines.py.
Work stream() {
  return [conv = torch::nn::Conv1d{1, 16, 5}, lstm = torch::nn::LSTM{16, 32},
          out = torch::nn::Linear{32, 1}, x = torch::randn({1, 1, 132}),
          state = std::tuple{torch::zeros({1, 1, 32}), torch::zeros({1, 1, 32})}]() mutable {
    const c10::InferenceMode inference;
    const auto [y, next] = lstm(conv(x).tanh().permute({2, 0, 1}), state);
    out(y);
    state = next;
  };
}

Work make_case(const std::string& description, const std::string& folder, bool is_tuned) {
  std::istringstream words{description};
  std::string name;
  words >> name;
  Sizes sizes;
  for (std::int64_t size = 0; words >> size;) sizes.push_back(size);

  if (name == "stream") return stream();
  if (name.starts_with("matmul-float32")) return product(sizes, name.ends_with("transposed"));
  if (!name.starts_with("mlp") && name != "loader") return elementwise(name, sizes, is_tuned);

  static const FashionMnist data{folder};
  return training(name, sizes.at(0), data, is_tuned);
}

void serve(const std::vector<std::string>& arguments) {
  const bool is_tuned = arguments.back() == "--tuned";
  at::globalContext().setFlushDenormal(is_tuned);
  torch::set_num_threads(std::stoi(arguments.at(1)));
  std::cout << (is_tuned ? "libtorch tuned" : "libtorch " TORCH_VERSION) << '\n' << std::flush;

  std::string current;
  Work work;
  int calls = 0;
  for (std::string description; std::cin >> calls && std::getline(std::cin, description);) {
    if (description != std::exchange(current, description)) {
      work = make_case(description, arguments.at(2), is_tuned);
    }
    std::cout << peers::sample(work, calls) << '\n' << std::flush;
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    serve({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "libtorch_worker: " << error.what() << '\n';
    return 1;
  }
}
