"""The ways in which devsel knowingly differs from PyTorch on its samples.

Each test is as narrow as its reason, so that it cannot hide another fault in the same op.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from samples import find_op
from torch.utils._pytree import tree_map_only


@dataclass
class Difference:
    reason: str
    ops: list
    explains: Callable


DIFFERENCES = []


def difference(reason, ops):
    """Lists a test of a row's name and a Mismatch, for the rows that `ops` names."""

    def add(explains):
        DIFFERENCES.append(Difference(reason, ops.split(), explains))
        return explains

    return add


def is_error(mismatch, text):
    return mismatch.part == "error" and text in mismatch.detail


def is_only_where(mismatch, allowed):
    return mismatch.wrong is not None and not (mismatch.wrong & ~allowed).any()


@difference("a tensor has at most 8 dimensions", "clone contiguous")
def has_many_dimensions(name, mismatch):
    return is_error(mismatch, "at most 8 dimensions") and mismatch.arguments["input"].dim() > 8


@difference("a scalar that the element type cannot hold is an error", "pad.constant")
def has_large_scalar(name, mismatch):
    return is_error(mismatch, "does not fit in bool") and mismatch.arguments["value"] > 1


@difference(
    "a negative eps, momentum or lambd is an error",
    "batch_norm instance_norm group_norm layer_norm rms_norm hardshrink",
)
def has_negative_option(name, mismatch):
    return any(
        is_error(mismatch, f"{option} must be") and mismatch.arguments[option] < 0
        for option in ("eps", "momentum", "lambd")
    )


@difference("an input with no channel dimension is an error, even if it is empty", "batch_norm")
def has_no_channels(name, mismatch):
    return is_error(mismatch, "[N, C, ...]") and mismatch.arguments["input"].shape == (0,)


@difference("cat does not skip tensors of shape [0]", "cat")
def has_empty_vector(name, mismatch):
    shapes = [x.shape for x in mismatch.arguments["tensors"]]
    return mismatch.part == "error" and (0,) in shapes and max(map(len, shapes)) > 1


@difference("a view may not reach outside a tensor that requires grad", "as_strided.partial_views")
def loses_gradient(name, mismatch):
    return is_error(mismatch, "reaches outside") and mismatch.results[0].requires_grad


@difference("an empty slice keeps its tensor's storage offset", "layout")
def is_offset_of_empty(name, mismatch):
    if mismatch.wrong is None:
        return False
    count, *_ = mismatch.expected
    return count == 0 and is_only_where(mismatch, torch.arange(len(mismatch.expected)) == 1)


@difference("sorting is always stable", "sort argsort topk")
def is_order_of_ties(name, mismatch):
    if mismatch.wrong is None or mismatch.part != ("result 0" if name == "argsort" else "result 1"):
        return False
    x, dim = mismatch.arguments["input"], mismatch.arguments["dim"]
    is_distinct = (mismatch.got.sort(dim).values.diff(dim=dim) > 0).all()
    return is_distinct and torch.equal(
        x.gather(dim, mismatch.got), x.gather(dim, mismatch.expected)
    )


@difference("casting to an integer saturates, and NaN gives 0", "long int byte")
def is_saturated(name, mismatch):
    if mismatch.wrong is None or mismatch.part != "result 0":
        return False
    x, limits = mismatch.arguments["input"], torch.iinfo(mismatch.got.dtype)
    is_bound = torch.where(x > 0, mismatch.got == limits.max, mismatch.got == limits.min)
    return is_only_where(
        mismatch, torch.where(x.isnan(), mismatch.got == 0, is_bound & (x.abs() >= 2**31))
    )


@difference(
    "at 0 / 0 and at infinity, devsel gives a limit or 0 where PyTorch gives NaN",
    "hypot logaddexp xlogy silu mish softsign",
)
def is_limit(name, mismatch):
    return mismatch.wrong is not None and is_only_where(
        mismatch, mismatch.expected.isnan() & mismatch.got.isfinite()
    )


@difference(
    "a NaN result's gradient is arbitrary: PyTorch's loops disagree on it, except for acosh",
    "acosh elu celu selu relu6 hardtanh hardshrink softshrink",
)
def is_gradient_of_nan(name, mismatch):
    return mismatch.part == "gradient 0" and is_only_where(mismatch, mismatch.results[0].isnan())


@difference("PyTorch's float64 gradient has a constant rounded to float32", "hardsigmoid celu")
def has_rounded_constant(name, mismatch):
    if mismatch.part != "gradient 0" or mismatch.wrong is None:
        return False
    is_near = torch.isclose(mismatch.got, mismatch.expected, rtol=1e-6, atol=1e-10)
    return is_only_where(mismatch, is_near | mismatch.arguments["input"].isnan())


@difference(
    "float32 positions in a large image round otherwise, and no worse against float64",
    "interpolate.bilinear interpolate.bicubic grid_sample",
)
def is_rounded_position(name, mismatch):
    if mismatch.wrong is None or mismatch.got.dtype != torch.float32:
        return False
    exact = find_op(name).function(
        **tree_map_only(torch.Tensor, torch.Tensor.double, mismatch.arguments)
    )
    ours, theirs = ((x - exact).abs().max() for x in (mismatch.got, mismatch.expected))
    return ours <= 1.5 * theirs


def difference_for(name, mismatch):
    """The reason for the mismatch, or None if it is a failure."""
    for known in DIFFERENCES:
        if name in known.ops and known.explains(name, mismatch):
            return known.reason
    return None
