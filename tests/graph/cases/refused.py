"""Models that devsel refuses, or runs once an op is registered."""

import torch
from torch import nn
from torch._higher_order_ops import while_loop

from .case import case, counting, parameter

library = torch.library.Library("cases", "DEF")


def define(schema, function):
    library.impl(library.define(schema), function, "CompositeExplicitAutograd")


define("absent(Tensor x) -> Tensor", lambda x: x * 1)
define("unknown(Tensor x) -> Tensor", lambda x: x * 1)
define("scale(Tensor x, float factor=2.0) -> Tensor", lambda x, factor=2.0: x * factor)
define(
    "kinds(Tensor[] xs, Tensor? no, int[] shape, str text, bool flag) -> (Tensor, Tensor)",
    lambda xs, no, shape, text, flag: (xs[0].reshape(shape) * 1, xs[1] * 1),
)
define("accumulate(Tensor(a!) total, Tensor x) -> ()", lambda total, x: None)


@case(counting(2, 2))
def missing(self, x):
    x = torch.ops.cases.absent(torch.ops.cases.absent(x))
    with torch.no_grad():
        x = torch.ops.cases.unknown(x)
    bags = torch.zeros(1, 2, dtype=torch.int64)
    x = nn.functional.embedding_bag(bags, x, scale_grad_by_freq=True)
    return x.to(torch.int16), x.to(torch.complex64)


@case(torch.tensor(0))
def loop(self, x):
    return while_loop(lambda x: x < 3, lambda x: (x + 1,), (x,))


@case(counting(2), weight=parameter([1.0, 2]))
def custom(self, x):
    return torch.ops.cases.scale(x * self.weight), torch.ops.cases.scale(x, 5.0)


@case(counting(2))
def custom_kinds(self, x):
    return torch.ops.cases.kinds([x, x + 1], None, [2, 1], "text", True)


@case(counting(2))
def overridden(self, x):
    return x.lgamma(), x.atanh()


@case(counting(2, 2), decomposed=True)
def custom_mutable(self, x):
    total = x.t() * 1
    copy = total.reshape(4)
    torch.ops.cases.accumulate(total, x)
    return total, copy


@case(counting(2, 2))
def unknown_layout(self, x):
    y = x[x[:, 0] >= 0].t() * 2
    y.reshape(-1).add_(1)
    return y
