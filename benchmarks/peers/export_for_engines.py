"""Exports the models of frozen.cpp for devsel and for the engines, and then prints a line.

    export_for_engines.py FOLDER

The weights are random. A model that is already in the folder is not exported again.
"""

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor, nn
from transformers import BertConfig, BertModel, WhisperConfig, WhisperModel

Case = tuple[nn.Module, tuple[Tensor, ...]]


class HiddenStates(nn.Module):  # type: ignore[misc]
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: Tensor) -> Tensor:
        states: Tensor = self.model(*inputs).last_hidden_state
        return states


class Stream(nn.Module):  # type: ignore[misc]
    """An audio effect. A block comes with the four samples before it. See libtorch_worker.cpp."""

    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv1d(1, 16, 5)
        self.lstm = nn.LSTM(16, 32)
        self.out = nn.Linear(32, 1)

    def forward(self, x: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        y, (h, c) = self.lstm(self.conv(x).tanh().permute(2, 0, 1), (h, c))
        return self.out(y), h, c


def vision(name: str, batch: int) -> Case:
    # Statistics from data keep the activations from fading, and differ from layer to layer.
    model = timm.create_model(name)
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1
            nn.init.uniform_(module.weight, 0.5, 1)
    model.train()(torch.randn(4, 3, 224, 224))
    return model, (torch.randn(batch, 3, 224, 224),)


def minilm(batch: int, length: int) -> Case:
    config = BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1536)
    config.use_cache = False
    ids = torch.randint(config.vocab_size, (batch, length))
    model = HiddenStates(BertModel(config, add_pooling_layer=False))
    return model, (ids, torch.ones_like(ids), torch.zeros_like(ids))


CASES: dict[str, Callable[[], Case]] = {
    "resnet18-1": lambda: vision("resnet18", 1),
    "resnet18-8": lambda: vision("resnet18", 8),
    "resnet50-1": lambda: vision("resnet50", 1),
    "resnet50-8": lambda: vision("resnet50", 8),
    "efficientnet": lambda: vision("efficientnet_b0", 1),
    "vit": lambda: vision("vit_base_patch16_224", 1),
    "minilm-1x16": lambda: minilm(1, 16),
    "minilm-1x128": lambda: minilm(1, 128),
    "minilm-32x64": lambda: minilm(32, 64),
    "whisper": lambda: (
        HiddenStates(WhisperModel(WhisperConfig()).encoder),
        (torch.randn(1, 80, 3000),),
    ),
    "stream": lambda: (Stream(), (torch.randn(1, 1, 132), *torch.randn(2, 1, 1, 32).clone())),
}


def export(path: Path, model: nn.Module, given: tuple[Tensor, ...]) -> None:
    inputs = tuple(x.clone() for x in given)
    torch.export.save(torch.export.export(model.eval(), inputs), path.with_suffix(".pt2"))

    # Opset 23 has an op for attention, which some engines run faster than its parts.
    has_attention = any("Attention" in type(part).__name__ for part in model.modules())
    for opset in (18, 23) if has_attention else (18,):
        file = path.with_suffix(f".{opset}.onnx")
        torch.onnx.export(model, inputs, file, opset_version=opset, external_data=False)

    result = model(*inputs)
    expected = result[0] if isinstance(result, tuple) else result
    np.savez(path.with_suffix(".npz"), *(x.numpy() for x in inputs), expected=expected.numpy())


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name, make in CASES.items():
        if not (folder / f"{name}.npz").exists():
            with torch.no_grad(), contextlib.redirect_stdout(sys.stderr):
                export(folder / name, *make())
    print("exported", flush=True)


if __name__ == "__main__":
    main()
