"""Sizes and other numbers that are known only when the model runs, and branches."""

import math
import operator
from dataclasses import replace

import torch

from ..inputs import floats
from . import aten, cases_of


def control(x, w=(4,), count=5, level=-2.5):
    batch, n, real = x.shape[0], count.item(), level.item()
    numbers = [batch + n, batch - n, batch * n, n / batch, -n // batch, -n % batch, batch**2]
    numbers += [n << 2, n >> 1, n & 6, n | 2, torch.sym_max(batch, n), torch.sym_min(batch, n)]
    numbers += [math.trunc(real), torch.sym_float(n), torch.sym_sqrt(n)]
    numbers += [x.numel()]
    tests = [n == batch, n != batch, n < batch, n <= batch, n > batch, n >= batch]
    tests += [(n > 1) & (n < batch), (n < 1) | (n > batch), torch.sym_not(real > 0)]
    numbers += [torch.sym_ite(test, n, batch) for test in tests]
    yield torch.stack([torch.full((), number, dtype=torch.float64) for number in numbers])

    torch._check(n >= 2)
    yield x.new_ones(n).to(torch.float64)
    for condition in level > 0, level < 0:
        yield torch.cond(condition, lambda x, w: x * w, lambda x, w: x.sin() + w, (x, w))


def add_folded_ops(graph):
    """Export usually folds these away, so they are added afterwards, each with a check."""
    x = graph.find_nodes(op="placeholder")[-1]
    batch = graph.find_nodes(op="call_function", target=aten.sym_size.int)[0]
    size = batch.meta["val"]

    def call(target, args, example=None):
        node = graph.call_function(target, args)
        node.meta["val"] = example
        return node

    with graph.inserting_before(graph.output_node()):
        call(aten.sym_constrain_range_for_size.default, (batch,)).kwargs = dict(min=3, max=9)
        for target, args, expected in (
            (torch.sym_int, (batch,), batch),
            (aten.sym_stride.int, (x, 0), 4),
            (aten.sym_storage_offset.default, (x,), 0),
        ):
            holds = call(operator.eq, (call(target, args, size), expected), size == 100)
            call(aten._assert_scalar.default, (holds, str(target)))


CASES = {"control": replace(cases_of(control, inputs=floats(4))["control"], edit=add_folded_ops)}
