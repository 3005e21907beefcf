"""The cases of report.cpp and op_report.cpp, as PyTorch would run them."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

import torch
from pytorch_models import gpt, resnet
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

Call = Callable[[], object]


@dataclass
class WithBackward:
    """A case in two parts, since autocast is meant for the forward pass alone."""

    forward: Callable[[], torch.Tensor]
    backward: Callable[[torch.Tensor], object]


@dataclass
class Transfer:
    """A case with no arithmetic, which no setting of precision changes."""

    call: Call


Twin = Call | WithBackward | Transfer


def matmul(device: str, n: int) -> Twin:
    a, b = torch.randn(n, n, device=device), torch.randn(n, n, device=device)
    return lambda: a @ b


def linear(device: str, batch: int, features: str) -> Twin:
    width = int(features)
    x = torch.randn(batch, width, device=device)
    weight, bias = torch.randn(width, width, device=device), torch.randn(width, device=device)
    return lambda: functional.linear(x, weight, bias)


def training_step(model: nn.Module, x: torch.Tensor, classes: int) -> Twin:
    optimizer = torch.optim.Adam(model.to(x.device).parameters(), fused=True)
    rows = len(x) if x.is_floating_point() else x.numel()
    labels = torch.arange(rows, device=x.device) % classes

    def update(loss: torch.Tensor) -> None:
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    return WithBackward(lambda: functional.cross_entropy(model(x), labels), update)


def mlp_step(device: str, batch: int, layers: str) -> Twin:
    features, first, second, classes = map(int, layers.split("-"))
    model = nn.Sequential(
        nn.Linear(features, first),
        nn.ReLU(),
        nn.Linear(first, second),
        nn.ReLU(),
        nn.Linear(second, classes),
    )
    return training_step(model, torch.randn(batch, features, device=device), classes)


def cnn_step(device: str, batch: int) -> Twin:
    def block(inputs: int, outputs: int) -> nn.Module:
        convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
        return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2))

    model = nn.Sequential(block(1, 16), block(16, 32), nn.Flatten(), nn.Linear(32 * 7 * 7, 10))
    return training_step(model, torch.randn(batch, 1, 28, 28, device=device), 10)


def resnet_step(device: str, batch: int, width: str, side: str) -> Twin:
    images = torch.randn(batch, 3, int(side), int(side), device=device)
    return training_step(resnet(int(width)), images, 256)


def gpt_step(device: str, batch: int, context: str, *sizes: str) -> Twin:
    ids = torch.randint(256, (batch, int(context)), device=device)
    return training_step(gpt(int(context), *map(int, sizes)), ids, 256)


def resnet_inference(device: str, batch: int, width: str, side: str) -> Twin:
    model = resnet(int(width)).to(device).eval()
    images = torch.randn(batch, 3, int(side), int(side), device=device)
    call: Call = torch.inference_mode()(lambda: model(images))
    return call


def add(device: str, count: int) -> Twin:
    a, b = torch.randn(count, device=device), torch.randn(count, device=device)
    return lambda: a + b


def gelu(device: str, count: int) -> Twin:
    x = torch.randn(count, device=device)
    return lambda: functional.gelu(x)


def host_floats(device: str, size: int, memory: str) -> torch.Tensor:
    return torch.randn(size // 4, pin_memory=memory == "pinned" and device != "cpu")


def upload(device: str, size: int, memory: str = "pageable") -> Twin:
    host = host_floats(device, size, memory)
    return Transfer(lambda: torch.empty(host.shape, device=device).copy_(host))


def download(device: str, size: int, memory: str) -> Twin:
    host = host_floats(device, size, memory)
    source = torch.randn(host.shape, device=device)
    return Transfer(lambda: host.copy_(source))


def loader(device: str, batch: int, samples: str, features: str) -> Twin:
    dataset = TensorDataset(torch.rand(int(samples), int(features)))

    def epoch() -> None:
        for (x,) in DataLoader(dataset, batch, shuffle=True, pin_memory=device != "cpu"):
            x.to(device, non_blocking=True)

    return Transfer(epoch)


def gradients(
    forward: Callable[[], torch.Tensor], seed: torch.Tensor | None, *leaves: torch.Tensor
) -> Twin:
    return WithBackward(forward, lambda y: torch.autograd.grad(y, leaves, seed))


def matrix_op(device: str, rows: int, name: str) -> Twin:
    columns = 1024
    x, row = torch.randn(rows, columns, device=device), torch.randn(columns, device=device)
    x_leaf, weight, bias = (each.clone().requires_grad_() for each in (x, row, row))
    labels = torch.randint(columns, (rows,), device=device)
    shuffled = torch.randperm(rows, device=device)
    calls: dict[str, Twin] = {
        "add a row": lambda: x + row,
        "transposing copy": lambda: x.t().contiguous(),
        "cat": lambda: torch.cat((x, x), 1),
        "embedding": lambda: functional.embedding(shuffled, x),
        "sum": x.sum,
        "sum of each row": lambda: x.sum(1),
        "sum of each column": lambda: x.sum(0),
        "argmax": lambda: x.argmax(1),
        "var": lambda: x.var(1),
        "cumsum": lambda: x.cumsum(1),
        "sort": lambda: x.sort(),
        "topk": lambda: x.topk(5),
        "randn": lambda: torch.randn_like(x),
        "dropout": lambda: functional.dropout(x, 0.1),
        "softmax": lambda: x.softmax(1),
        "layer_norm": lambda: functional.layer_norm(x, (columns,), row, row),
        "layer_norm and gradients": gradients(
            lambda: functional.layer_norm(x_leaf, (columns,), weight, bias), x, x_leaf, weight, bias
        ),
        "cross_entropy and gradient": gradients(
            lambda: functional.cross_entropy(x_leaf, labels), None, x_leaf
        ),
    }
    return calls[name]


def image_op(device: str, batch: int, name: str) -> Twin:
    x = torch.randn(batch, 64, 56, 56, device=device)
    filters, scale = torch.randn(64, 64, 3, 3, device=device), torch.randn(64, device=device)
    x_leaf, filters_leaf = (each.clone().requires_grad_() for each in (x, filters))
    calls: dict[str, Twin] = {
        "conv2d": lambda: functional.conv2d(x, filters, padding=1),
        "conv2d and gradients": gradients(
            lambda: functional.conv2d(x_leaf, filters_leaf, padding=1), x, x_leaf, filters_leaf
        ),
        "batch_norm": lambda: functional.batch_norm(x, None, None, scale, scale, training=True),
        "max_pool2d": lambda: functional.max_pool2d(x, 2),
        "adaptive_avg_pool2d": lambda: functional.adaptive_avg_pool2d(x, 1),
    }
    return calls[name]


def attention(device: str, batch: int) -> Twin:
    x = torch.randn(batch, 12, 128, 64, device=device)
    return lambda: functional.scaled_dot_product_attention(x, x, x)


# By the name of the series. A twin is given the device, the size and what the pattern captures.
TWINS: dict[str, Callable[..., Twin]] = {
    r"matmul, float32 \[n, n\]": matmul,
    r"linear, (\d+) to \1 features": linear,
    r"training step, ([\d-]+) with Adam": mlp_step,
    r"training step, CNN": cnn_step,
    r"ResNet (\d+)-(\d+) step, \w+": resnet_step,
    r"GPT (\d+)-(\d+)-(\d+)-(\d+) step, \w+": gpt_step,
    r"frozen ResNet (\d+)-(\d+), \w+": resnet_inference,
    r"add": add,
    r"gelu": gelu,
    r"copy within the host": upload,
    r"upload, (pageable|pinned)": upload,
    r"download, (pageable|pinned)": download,
    r"loader, an epoch of \[(\d+), (\d+)\]": loader,
    r"matrix: (.+)": matrix_op,
    r"images: (.+)": image_op,
    r"attention": attention,
}


def twin_of(name: str, device: str, size: int) -> Twin:
    for pattern, twin in TWINS.items():
        if match := re.fullmatch(pattern, name):
            return twin(device, size, *match.groups())
    sys.exit(f'the case "{name}" has no twin in PyTorch')
