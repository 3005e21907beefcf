"""Runs the rows of the table, in the library that DEVSEL_BRIDGE names."""

import ctypes
import inspect
import os
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t
from ctypes import c_void_p as c_pointer
from dataclasses import dataclass

import torch

RowReceiver = CFUNCTYPE(None, c_char_p, c_char_p, c_char_p)
TensorReceiver = CFUNCTYPE(None, c_char_p, c_int, POINTER(c_int64), c_pointer)

library = ctypes.PyDLL(os.environ["DEVSEL_BRIDGE"])


def declare(name, result, *parameters):
    function = getattr(library, name)
    function.restype, function.argtypes = result, parameters


declare("list_rows", None, RowReceiver)
declare("start_call", c_pointer)
declare("add_value", c_pointer, c_pointer, c_char_p, c_char_p, c_char_p, c_int64, c_double)
declare("set_tensor", c_int, c_pointer, c_pointer, c_int64, POINTER(c_int64), c_int, c_bool)
declare("run_row", c_int, c_size_t, TensorReceiver)
declare("run_backward", c_int, c_pointer, TensorReceiver)
declare("was_read", c_bool, c_pointer)
declare("last_message", c_char_p)


class Skipped(Exception):
    """devsel's API cannot express the sample. The message is the reason."""


class DevselError(Exception):
    pass


@dataclass
class Row:
    position: int
    name: str
    dtype: torch.dtype
    signature: inspect.Signature

    def bind(self, args, kwargs):
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return bound.arguments


def read_rows():
    listed = []
    library.list_rows(RowReceiver(lambda *texts: listed.append([text.decode() for text in texts])))

    rows = []
    for position, (name, parameters, dtype_name) in enumerate(listed):
        dtype = getattr(torch, dtype_name)
        function = eval(f"lambda {parameters}: None", {"torch": torch, "T": dtype})
        rows.append(Row(position, name, dtype, inspect.signature(function)))
    return rows


def check(outcome):
    if outcome != 0:
        raise (Skipped if outcome == 1 else DevselError)(library.last_message().decode())


def add_tensor(parent, name, x):
    """devsel borrows the tensor's whole storage, so the two libraries see the same layout."""
    dtype = str(x.dtype).removeprefix("torch.").encode()
    value = library.add_value(parent, name, dtype + b" tensor", dtype, 0, 0)

    storage = x.untyped_storage()
    count = storage.nbytes() // x.element_size()
    numbers = (x.storage_offset(), *x.shape, *x.stride())
    layout = (c_int64 * len(numbers))(*numbers)
    check(library.set_tensor(value, storage.data_ptr(), count, layout, x.dim(), x.requires_grad))
    return value


def add_value(parent, name, x):
    if isinstance(x, torch.Tensor):
        return add_tensor(parent, name, x)

    kind = "None" if x is None else "tuple" if isinstance(x, tuple) else type(x).__name__
    text = x if isinstance(x, str) else ""
    whole = x if isinstance(x, int) else 0
    number = x if isinstance(x, float) else 0
    value = library.add_value(parent, name, kind.encode(), text.encode(), whole, number)

    items = (x.start, x.stop, x.step) if isinstance(x, slice) else x
    for item in items if isinstance(items, (list, tuple)) else ():
        add_value(value, name, item)
    return value


def tensors_from(function, argument):
    """Calls `function`, and returns its outcome and copies of the tensors that it sent."""
    tensors = []

    def receive(dtype, dim, sizes, data):
        x = (
            None
            if dtype is None
            else torch.empty(sizes[:dim], dtype=getattr(torch, dtype.decode()))
        )
        if x is not None and x.numel() > 0:
            ctypes.memmove(x.data_ptr(), data, x.nbytes)
        tensors.append(x)

    return function(argument, TensorReceiver(receive)), tensors


class Call:
    """One run of a row. It lasts until the next is made."""

    def __init__(self, row, arguments):
        self.values = library.start_call()
        added = {name: add_value(self.values, name.encode(), x) for name, x in arguments.items()}
        outcome, self.results = tensors_from(library.run_row, row.position)

        # An error may be the effect of an option that the row could not pass on, so this is first.
        for name, value in added.items() if outcome != 1 else ():
            if library.was_read(value):
                continue
            default = row.signature.parameters[name].default
            if default is inspect.Parameter.empty:
                check(outcome)
                raise DevselError(f"the row ignores `{name}`")
            if isinstance(arguments[name], torch.Tensor) or arguments[name] != default:
                raise Skipped(f"option `{name}`")
        check(outcome)

    def gradients(self, seeds):
        """Of the tensors that require grad, in the order of the arguments."""
        added = add_value(self.values, b"seeds", seeds)
        outcome, gradients = tensors_from(library.run_backward, added)
        check(outcome)
        return gradients
