"""Weights and modes."""

import torch
from torch import nn
from torch.export import Dim

from .case import case, counting, parameter

BATCH = ({0: Dim("batch", max=64)},)


@case(
    counting(2, 2), dynamic=BATCH, weight=parameter([[1.0, 2], [3, 4]]), bias=parameter([1.0, -9])
)
def linear(self, x):
    return nn.functional.linear(x, self.weight, self.bias).relu()


shared = parameter([1.0, 2])


@case(
    torch.ones(2),
    first=shared,
    second=shared,
    frozen=parameter([3.0, 4], requires_grad=False),
    unused=parameter([5.0]),
    kept=nn.Buffer(torch.tensor([10.0, 20])),
    unsaved=nn.Buffer(torch.tensor([100.0, 200]), persistent=False),
    constant=torch.tensor([1000.0, 2000]),
)
def weights(self, x):
    offset = self.kept + self.unsaved + self.constant + torch.tensor([0.5, 0.25])
    return x * self.first * self.second * self.frozen + offset


fused = counting(2, 4)


@case(
    torch.ones(1, 2, 2, 2),
    kernel=nn.Parameter(counting(1, 2, 2, 2).to(memory_format=torch.channels_last)),
    left=nn.Parameter(fused[:, :2]),
    right=nn.Parameter(fused[:, 2:]),
    stepped=nn.Parameter(counting(5)[1::2]),
    expanded=nn.Buffer(counting(2).expand(2, 2)),
    empty=nn.Buffer(torch.ones(0, 2)),
)
def layouts(self, x):
    matrix = self.left * self.right + self.stepped + self.expanded
    return nn.functional.conv2d(x, self.kernel), torch.cat([self.empty, matrix])


@case(counting(2, 1), training=True, decomposed=True, norm=nn.BatchNorm1d(1, momentum=0.5))
def batch_norm(self, x):
    return self.norm(x)


@case(torch.ones(64), training=True, decomposed=True, layer=nn.Dropout(0.5))
def dropout(self, x):
    return self.layer(x)


@case(torch.ones(1, 64, 1, 1), training=True, decomposed=True, layer=nn.Dropout2d(0.5))
def channel_dropout(self, x):
    return self.layer(x)


@case(torch.ones(2))
def layer_drop(self, x):
    draw = torch.rand([])
    return x if self.training and draw < 0.1 else x * 2


def drop_path(x):
    return x * x.new_empty(x.shape[0], 1).bernoulli_(0.5) * 2


@case(torch.ones(64, 1), training=True)
def stochastic_depth(self, x):
    return drop_path(x)


@case(counting(2, 1), layers=nn.Sequential(nn.BatchNorm1d(1), nn.Dropout(0.5)))
def evaluation(self, x):
    return self.layers(x), torch.rand_like(x)
