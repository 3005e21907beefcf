"""PyTorch's side of the comparisons; worker.hpp describes what it reads and prints.

    pytorch_worker.py [--compiled] THREADS FASHION_MNIST_FOLDER [--tuned]

Tuned, it flushes denormals, keeps images channels-last, fuses Adam, and infers in inference_mode.
Compiled, the CNN and its loss also go through torch.compile.
"""

import functools
import gzip
import itertools
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn

PORTS = Path(__file__).resolve().parents[2] / "examples/ports"

Work = Callable[[], object]


def read_bytes(path: Path, header: int) -> torch.Tensor:
    return torch.frombuffer(bytearray(gzip.decompress(path.read_bytes())), dtype=torch.uint8)[
        header:
    ]


def image_format(tuned: bool) -> torch.memory_format:
    return torch.channels_last if tuned else torch.contiguous_format


def inference(work: Work, tuned: bool) -> Work:
    wrapped: Work = (torch.inference_mode() if tuned else torch.no_grad())(work)
    return wrapped


def cnn_step(batch: int, folder: Path, tuned: bool, compiled: bool) -> Work:
    images = read_bytes(folder / "train-images-idx3-ubyte.gz", 16).view(-1, 1, 28, 28) / 255
    labels = read_bytes(folder / "train-labels-idx1-ubyte.gz", 8).long()
    batches = itertools.cycle(zip(images.split(batch)[:-1], labels.split(batch)))

    model = nn.Sequential(
        nn.Conv2d(1, 32, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(32, 64, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(3136, 128),
        nn.ReLU(),
        nn.Linear(128, 10),
    ).to(memory_format=image_format(tuned))
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3, fused=tuned or None)

    def eager_loss(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(model(x), y)

    loss = torch.compile(eager_loss, disable=not compiled)

    def step() -> None:
        optimizer.zero_grad()
        loss(*next(batches)).backward()
        optimizer.step()

    return step


def mini_lm(batch: int, length: int, tuned: bool) -> Work:
    from transformers import BertConfig, BertModel

    config = BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1536)
    model = BertModel(config).eval()
    ids = torch.randint(config.vocab_size, (batch, length))
    mask, types = torch.ones_like(ids), torch.zeros_like(ids)
    return inference(lambda: model(ids, attention_mask=mask, token_type_ids=types), tuned)


def resnet18(batch: int, tuned: bool) -> Work:
    from transformers import ResNetConfig, ResNetForImageClassification

    config = ResNetConfig(
        layer_type="basic", depths=[2, 2, 2, 2], hidden_sizes=[64, 128, 256, 512], num_labels=1000
    )
    model = ResNetForImageClassification(config).eval().to(memory_format=image_format(tuned))
    images = torch.randn(batch, 3, 224, 224).contiguous(memory_format=image_format(tuned))
    return inference(lambda: model(images), tuned)


def port_step(name: str, tuned: bool) -> Work:
    twin = runpy.run_path(str(PORTS / "twins.py"))["TWINS"][name](tiny=False, fused=tuned)
    twin.model.to(memory_format=image_format(tuned))
    numbers = itertools.count()
    return lambda: twin.step(next(numbers))


def layer_named(name: list[str]) -> tuple[Callable[[torch.Tensor], torch.Tensor], list[int]]:
    """A layer of layers.cpp, and the shape of its input."""
    match name:
        case ["depthwise"]:
            return nn.Conv2d(128, 128, 3, padding=1, groups=128), [8, 128, 56, 56]
        case ["conv1d"]:
            return nn.Conv1d(64, 128, 5, padding=2), [16, 64, 1000]
        case ["transposed"]:
            return nn.ConvTranspose2d(64, 32, 4, stride=2, padding=1), [8, 64, 32, 32]
        case ["groupnorm"]:
            return nn.GroupNorm(8, 64), [8, 64, 64, 64]
        case [mode]:
            return nn.Upsample(scale_factor=2, mode=mode), [8, 32, 64, 64]

    kind, length = name
    attend = functools.partial(
        nn.functional.scaled_dot_product_attention, is_causal=kind == "causal"
    )
    return lambda x: attend(*x.unbind()), [3, 1, 8192 // int(length), int(length), 64]


def layer_pass(direction: str, name: list[str], tuned: bool) -> Work:
    layer, shape = layer_named(name)
    x = torch.randn(shape)
    leaves = []
    if isinstance(layer, nn.Module):
        leaves = list(layer.to(memory_format=image_format(tuned)).parameters())
    if x.dim() == 4:
        x = x.contiguous(memory_format=image_format(tuned))
    if direction == "forward":
        return inference(lambda: layer(x), tuned)

    gradients = torch.optim.SGD([*leaves, x.requires_grad_()])
    incoming = torch.randn_like(layer(x))

    def work() -> None:
        gradients.zero_grad()
        layer(x).backward(incoming)

    return work


def make_case(description: str, folder: Path, tuned: bool, compiled: bool) -> Work:
    match description.split():
        case ["cnn-step", batch]:
            return cnn_step(int(batch), folder, tuned, compiled)
        case ["minilm", batch, length]:
            return mini_lm(int(batch), int(length), tuned)
        case ["resnet18", batch]:
            return resnet18(int(batch), tuned)
        case ["port", name]:
            return port_step(name, tuned)
        case ["forward" | "backward" as direction, *words]:
            return layer_pass(direction, words, tuned)
    sys.exit(f"pytorch_worker.py: there is no case named {description}")


def sample(work: Work, calls: int) -> float:
    for _ in range(calls // 2):
        work()

    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def main() -> None:
    tuned, compiled = "--tuned" in sys.argv, "--compiled" in sys.argv
    threads, folder = (word for word in sys.argv[1:] if not word.startswith("--"))
    torch.set_flush_denormal(tuned)
    torch.set_num_threads(int(threads))
    name = "tuned" if tuned else torch.__version__
    print("torch.compile" if compiled else f"PyTorch {name}", flush=True)

    current = None
    for line in sys.stdin:
        calls, description = line.strip().split(maxsplit=1)
        if description != current:
            current, work = description, make_case(description, Path(folder), tuned, compiled)
        print(sample(work, int(calls)), flush=True)


if __name__ == "__main__":
    main()
