"""The models of whole_models.hpp, in PyTorch."""

from __future__ import annotations

import runpy
from pathlib import Path

from torch import Tensor, nn


def normalised_convolution(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class BasicBlock(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.first = normalised_convolution(inputs, outputs, 3, stride)
        self.second = normalised_convolution(outputs, outputs, 3, 1)
        self.skip = normalised_convolution(inputs, outputs, 1, 2) if stride == 2 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return self.second(self.first(x).relu_()).add_(self.skip(x)).relu_()


def resnet(width: int) -> nn.Module:
    layers = [normalised_convolution(3, width, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
    for stride in (1, 2, 2, 2):
        inputs, width = width, width * stride
        layers += [BasicBlock(inputs, width, stride), BasicBlock(width, width, 1)]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, 1000))


def gpt(context: int, width: int, heads: int, layers: int) -> nn.Module:
    """The twin of examples/ports, with a row of logits for each position."""
    twins = runpy.run_path(str(Path(__file__).parents[1] / "examples/ports/twins.py"))
    return nn.Sequential(twins["Gpt"](context, width, heads, layers), nn.Flatten(0, 1))
