"""PyTorch's own test samples. Each model calls one op many times, on tensors that it holds."""

import random

import torch
from reference import run_eagerly
from torch import nn
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

from .case import Case
from .sampled_ops import NAMES, is_supported, takes_integers

# The most calls for each dtype.
CALLS = {torch.float32: 12, torch.int64: 2, torch.int32: 1, torch.uint8: 1, torch.bool: 1}
MOST_ELEMENTS = 20_000


class Calls(nn.Module):
    def __init__(self, calls):
        super().__init__()
        self.calls = []
        for i, (function, arguments) in enumerate(calls):
            leaves, structure = tree_flatten(arguments)
            self.calls.append((function, leaves, structure))
            for j, x in enumerate(leaves):
                if not isinstance(x, torch.Tensor):
                    continue
                if x.requires_grad:
                    self.register_parameter(f"call{i}_{j}", nn.Parameter(x.detach().clone()))
                else:
                    self.register_buffer(f"call{i}_{j}", x.detach().clone())
                leaves[j] = None

    def forward(self):
        results = []
        for i, (function, leaves, structure) in enumerate(self.calls):
            given = [getattr(self, f"call{i}_{j}", leaf) for j, leaf in enumerate(leaves)]
            args, kwargs = tree_unflatten(given, structure)
            results += tree_leaves(function(*args, **kwargs))
        return results


def tensors_of(arguments):
    return [x for x in tree_leaves(arguments) if isinstance(x, torch.Tensor)]


def features(arguments):
    """What sets a sample apart: its options, and which of its tensors are empty or 0-d."""
    args, kwargs = arguments
    found = {len(args)}
    for key, x in (*enumerate(args), *kwargs.items()):
        if isinstance(x, torch.Tensor):
            found.add((key, min(x.dim(), 2), x.numel() == 0, x.dtype))
        else:
            found.add((key, x if isinstance(x, (bool, str)) else type(x), bool(x != 0)))
    return found


def varied(samples, count):
    """Chooses each sample for the features that the earlier ones lack."""
    random.Random(count).shuffle(samples)
    remaining, seen = [(features(each), each) for each in samples], set()
    for _ in range(min(count, len(samples))):
        best = max(range(len(remaining)), key=lambda i: len(remaining[i][0] - seen))
        found, sample = remaining.pop(best)
        seen |= found
        yield sample


def samples_of(info, dtype):
    has_gradients = info.supports_autograd and dtype.is_floating_point
    for sample in info.sample_inputs("cpu", dtype, requires_grad=has_gradients):
        arguments = ((sample.input, *sample.args), sample.kwargs)
        if all(x.numel() <= MOST_ELEMENTS for x in tensors_of(arguments)):
            yield arguments


def mixed(arguments):
    """The same call with a first or second operand of another dtype, or a Python number."""
    (a, *rest), kwargs = arguments
    if not (rest and all(torch.is_tensor(x) and x.is_floating_point() for x in (a, rest[0]))):
        return
    b, *rest = rest
    for pair in (a.int(), b), (a, b.double()), (a.long(), 2.5), (a.byte(), -3), (a, 2), (1.5, b):
        yield (*pair, *rest), kwargs


def runs(function, arguments):
    try:
        run_eagerly(Calls([(function, arguments)]), (), {}, gradients=True)
    except (RuntimeError, TypeError, AttributeError, ValueError, IndexError, AssertionError):
        return False
    return True


def calls_of(name, info):
    calls = []
    for dtype, count in CALLS.items():
        if dtype in info.supported_dtypes("cpu") and (
            takes_integers(name) or dtype == torch.float32
        ):
            samples = [each for each in samples_of(info, dtype) if is_supported(name, *each)]
            calls += [(info.op, each) for each in varied(samples, count)]

    first = calls[0][1]
    extra = [(info.op, each) for each in mixed(first) if takes_integers(name)]
    if info.inplace_variant:
        extra.append((lambda x, *a, **k: info.inplace_variant(x.clone(), *a, **k), first))
    return calls + [call for call in extra if runs(*call) and is_supported(name, *call[1])]


def case_of(name, info):
    def build():
        return Calls(calls_of(name, info))

    return Case(build, lambda batch, length: (), randomised=False)


INFOS = {info.full_name.replace("nn.functional.", "F.").replace(".", "-"): info for info in op_db}
CASES = {name: case_of(name, INFOS[name]) for name in NAMES}
