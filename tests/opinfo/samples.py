"""Finds PyTorch's function and samples for each row of the table."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import BinaryUfuncInfo, SampleInput, UnaryUfuncInfo

# Tensor.unfold is another op than nn.functional.unfold.
INFOS = {
    "Tensor.unfold"
    if info.full_name == "unfold"
    else info.full_name.removeprefix("nn.functional."): info
    for info in op_db
}


@dataclass
class Op:
    function: Callable
    samples: Callable  # Of a dtype.
    dtypes: set
    is_differentiable: bool
    is_elementwise: bool


def op_of(info):
    def samples(dtype):
        # These are the usual samples, and for many ops other layouts and extreme values too.
        return info.reference_inputs("cpu", dtype)

    is_elementwise = isinstance(info, (UnaryUfuncInfo, BinaryUfuncInfo))
    return Op(
        info.op, samples, info.supported_dtypes("cpu"), info.supports_autograd, is_elementwise
    )


def derived(name, function, convert=lambda sample: sample, **changes):
    """An op with the samples of another. `convert` adapts each, or gives None to leave it out."""
    op = op_of(INFOS[name])

    def samples(dtype):
        converted = map(convert, op.samples(dtype))
        return (sample for sample in converted if sample is not None)

    return replace(op, function=function, samples=samples, **changes)


def with_stated_type(name):
    """devsel is told the element type that PyTorch would otherwise guess from the arguments."""
    op = op_of(INFOS[name])

    def samples(dtype):
        for sample in op.samples(dtype):
            yield SampleInput(sample.input, *sample.args, **{"dtype": dtype, **sample.kwargs})

    return replace(op, samples=samples)


def if_writable(sample):
    x = sample.input
    if not isinstance(x, torch.Tensor) or sample.broadcasts_input or has_repeats(x):
        return None
    return sample


def has_repeats(x):
    """Whether several elements may lie at one address."""
    reach = 1
    for stride, size in sorted(zip(x.stride(), x.shape)):
        if size > 1 and stride < reach:
            return x.numel() > 0
        reach += stride * (size - 1)
    return False


def in_place(name, function):
    def run(x, *args, **kwargs):
        return function(x.clone() if x.requires_grad else x, *args, **kwargs)

    return derived(name, run, if_writable)


def layout_of(x, *where):
    view = x.narrow(*where)
    facts = [view.numel(), view.storage_offset(), view.is_contiguous()]
    return torch.tensor(facts + [n for pair in zip(view.shape, view.stride()) for n in pair])


def as_columns(sample):
    columns = F.unfold(sample.input, *sample.args)
    return SampleInput(torch.randn_like(columns), tuple(sample.input.shape[-2:]), *sample.args)


def as_matrices(sample):
    x = sample.input
    rank = x.dim() - 2
    theta = torch.randn(len(x), rank, rank + 1, dtype=x.dtype)
    return SampleInput(theta, tuple(x.shape), sample.kwargs.get("align_corners", False))


def as_sequences(sample):
    return (
        SampleInput(sample.input.flatten(-2), **sample.kwargs) if sample.input.dim() > 2 else None
    )


def ctc_of_logits(logits, *args, **kwargs):
    return F.ctc_loss(logits.log_softmax(-1), *args, **kwargs)


# The ops that have no OpInfo of their own, or whose OpInfo needs adapting. In devsel, 16-bit floats
# are for storage, and have no gradients.
SPECIAL = {
    "affine_grid": derived("grid_sample", F.affine_grid, as_matrices),
    "arange": with_stated_type("arange"),
    "bfloat16": derived("bfloat16", torch.Tensor.bfloat16, is_differentiable=False),
    "copy_": in_place("maximum", torch.Tensor.copy_),
    "ctc_loss": derived("ctc_loss", ctc_of_logits),
    "dropout1d": derived("dropout2d", F.dropout1d, as_sequences),
    "fold": derived("unfold", F.fold, as_columns),
    "half": derived("half", torch.Tensor.half, is_differentiable=False),
    "layout": derived("narrow", layout_of, is_differentiable=False),
    "linspace": with_stated_type("linspace"),
    "rand": derived("randn", torch.rand),
    "randint": with_stated_type("randint"),
    "randperm": derived("eye", torch.randperm, lambda sample: SampleInput(sample.input)),
    "relu_": in_place("relu", torch.relu_),
}


def find_op(name):
    if name in SPECIAL:
        return SPECIAL[name]
    if name in INFOS:
        return op_of(INFOS[name])
    return in_place(name.removesuffix("_"), getattr(torch.Tensor, name))
