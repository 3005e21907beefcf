"""The settings under which PyTorch is timed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from pytorch_twins import Call, Transfer, Twin, WithBackward

Result = TypeVar("Result")

# Each one's key in the JSON, and its heading in the table.
SETTINGS = {
    "equal_precision": "equal precision",
    "defaults": "defaults",
    "bfloat16_autocast": "bfloat16 autocast",
}


# Without kernels for bfloat16, a CPU takes up to a hundred times as long: minutes for one product.
LONGEST_CASE_TO_EMULATE = 0.002


def emulates_bfloat16(device: str) -> bool:
    if device != "cpu":
        return False
    return not (
        torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


def settings_for(twin: Twin, device: str, devsel_seconds: float) -> list[str]:
    if isinstance(twin, Transfer):
        return ["equal_precision"]
    if emulates_bfloat16(device) and devsel_seconds > LONGEST_CASE_TO_EMULATE:
        return ["equal_precision", "defaults"]
    return list(SETTINGS)


@contextmanager
def without_tf32() -> Iterator[None]:
    switches = (torch.backends.cuda.matmul, torch.backends.cudnn)
    allowed = [switch for switch in switches if switch.allow_tf32]
    for switch in allowed:
        switch.allow_tf32 = False
    try:
        yield
    finally:
        for switch in allowed:
            switch.allow_tf32 = True


def with_autocast(forward: Callable[[], Result], device: str) -> Callable[[], Result]:
    # Entered on each call, as in a training loop. It keeps its copies of the weights until it ends.
    def call() -> Result:
        with torch.autocast(device.partition(":")[0], dtype=torch.bfloat16):
            return forward()

    return call


def as_call(twin: Twin, device: str, autocast: bool) -> Call:
    if isinstance(twin, Transfer):
        return twin.call
    if isinstance(twin, WithBackward):
        forward = with_autocast(twin.forward, device) if autocast else twin.forward
        return lambda: twin.backward(forward())
    return with_autocast(twin, device) if autocast else twin


@contextmanager
def under(setting: str, twin: Twin, device: str) -> Iterator[Call]:
    """Gives the call to time, with the setting in force."""
    call = as_call(twin, device, autocast=setting == "bfloat16_autocast")
    if setting == "equal_precision":
        with without_tf32():
            yield call
    else:
        yield call
