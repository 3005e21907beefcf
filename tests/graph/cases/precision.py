"""Models in half precision, and one whose weights can be narrowed."""

import torch
from torch import nn

from .case import case, counting


def linear(weight, bias):
    layer = nn.Linear(len(weight[0]), len(weight))
    layer.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
    return layer


@case(counting(1, 2).bfloat16(), decomposed=True, fc=linear([[1, 2], [3, 4]], [0, -2]).bfloat16())
def in_bfloat16(self, x):
    y = self.fc(x)
    return y, y.softmax(1), (y * 0.5).exp().sum(), y.half() > 2


@case(counting(1, 2), fc=linear([[1, 1 + 2**-10]], [0]))
def under_autocast(self, x):
    with torch.autocast("cpu", torch.bfloat16):
        y = self.fc(x)
    return y, self.fc(x)


def tied():
    embed, head = nn.Embedding(2, 3), linear([[127, 0, 1], [2, -127, 0]], [1, 2])
    embed.weight = head.weight
    return {"embed": embed, "head": head}


@case(torch.tensor([0, 1]), decomposed=True, other=linear([[1, 2]], [0]), **tied())
def narrowable(self, ids):
    logits = self.head(self.embed(ids))
    return logits, self.other(logits) + self.other.weight.sum()
