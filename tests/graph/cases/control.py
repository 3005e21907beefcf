"""Branches, blocks, data-dependent sizes and state."""

import torch
from torch import nn
from torch.export import Dim

from .case import case, counting, parameter


@case(counting(3), dynamic=({0: Dim("n")},), decomposed=True, scale=parameter([2.0]))
def cond(self, x):
    size = x.shape[0]

    def positive(x):
        return torch.cond(size > 3, lambda x: x * self.scale, lambda x: x + size, (x,)), x.sum()

    return torch.cond(x.sum() > 0, positive, lambda x: (-x, x.mean()), (x,))


@case(counting(2), scale=parameter([2.0, 3]))
def blocks(self, x):
    with torch.no_grad():
        fixed = x * self.scale
        with torch.enable_grad():
            free = x * self.scale
    with torch.autocast("cpu", enabled=False):
        total = free + fixed * x
    return total, fixed


@case(counting(4), decomposed=True)
def data_dependent(self, x):
    chosen = x[x > 0]
    count = (x > 1).sum().item()
    torch._check(count >= 1)
    return chosen * 2, x.new_ones(count), chosen.shape[0]


@case(
    torch.ones(1, 2),
    decomposed=True,
    scale=parameter([2.0]),
    keys=nn.Buffer(torch.zeros(3, 2)),
    position=nn.Buffer(torch.zeros(1, dtype=torch.int64)),
)
def cache(self, x):
    self.keys.index_copy_(0, self.position, x * self.scale)
    self.position += 1
    return self.keys.sum(0)


@case(torch.ones(1))
def chain(self, x):
    x = x.expand(1 << 16)
    for _ in range(16):
        x = x + 1
    return x.mean()
