"""Prints devsel's tensors, shapes and devices in gdb: `source devsel_gdb.py`.

It reads memory and calls nothing in the program, so it works on a core file too.
"""

import struct
from collections.abc import Callable

import gdb
import gdb.types

# The codes of Python's struct module.
CODES = {
    "float32": "f",
    "float64": "d",
    "float16": "e",
    "bfloat16": "H",
    "int8": "b",
    "uint8": "B",
    "int32": "i",
    "int64": "q",
    "boolean": "?",
}
EDGE_ITEMS = 3
MOST_VALUES = 200


def enumerator(value: gdb.Value) -> str:
    return str(value).rpartition("::")[2]


def pointer_in(shared: gdb.Value) -> gdb.Value:
    try:
        return shared["_M_ptr"]
    except gdb.error:
        return shared["__ptr_"]  # libc++


def entries_of(shape: gdb.Value) -> list[int]:
    values = shape["values_"]
    # A variable that has not been constructed yet may hold anything.
    count = min(int(shape["dim_"]), values.type.range()[1] + 1)
    return [int(values[d]) for d in range(count)]


def describe_shape(shape: gdb.Value) -> str:
    return str(entries_of(shape))


def describe_device(device: gdb.Value) -> str:
    kind, index = enumerator(device["type_"]), int(device["index_"])
    return kind if index < 0 else f"{kind}:{index}"


class Values:
    """Writes a CPU tensor's values as nested lists, with the middle of long ones left out."""

    def __init__(self, address: int, dtype: str) -> None:
        self.address, self.dtype, self.budget = address, dtype, MOST_VALUES

    def element(self, offset: int) -> str:
        self.budget -= 1
        size = struct.calcsize(CODES[self.dtype])
        memory = gdb.selected_inferior().read_memory(self.address + offset * size, size)
        (value,) = struct.unpack(CODES[self.dtype], memory)
        if self.dtype == "bfloat16":
            (value,) = struct.unpack("f", struct.pack("I", value << 16))
        return f"{value:g}" if isinstance(value, float) else str(value).lower()

    def nested(self, offset: int, axes: list[tuple[int, int]]) -> str:
        if not axes:
            return self.element(offset)

        (size, stride), *inner = axes
        parts: list[str] = []
        index = 0
        while index < size:
            if self.budget <= 0:
                parts.append("...")
                break
            if index == EDGE_ITEMS and size > 2 * EDGE_ITEMS:
                parts.append("...")
                index = size - EDGE_ITEMS
            parts.append(self.nested(offset + index * stride, inner))
            index += 1
        return f"[{', '.join(parts)}]"


def describe_tensor(tensor: gdb.Value) -> str:
    state = pointer_in(tensor["handle_"])
    if int(state) == 0:
        return "undefined tensor"

    storage, layout = pointer_in(state["storage"]), state["layout"]
    dtype, sizes = enumerator(state["dtype"]), entries_of(layout["shape"])
    device = describe_device(storage["device_"])
    text = f"{dtype.replace('boolean', 'bool')} {sizes} on {device}"

    owner = pointer_in(state["base"]) if int(pointer_in(state["base"])) else state
    if state["is_trainable_leaf"] or owner["is_trainable_leaf"] or int(pointer_in(owner["node"])):
        text += ", requires grad"
    if device != "cpu" or any(size <= 0 for size in sizes):
        return text

    axes = list(zip(sizes, entries_of(layout["strides"]), strict=True))
    return f"{text}: {Values(int(storage['data_']), dtype).nested(int(layout['offset']), axes)}"


DESCRIPTIONS = {
    "devsel::Tensor": describe_tensor,
    "devsel::AnyTensor": describe_tensor,
    "devsel::Shape": describe_shape,
    "devsel::Device": describe_device,
}


class Printer:
    def __init__(self, describe: Callable[[gdb.Value], str], value: gdb.Value) -> None:
        self.describe, self.value = describe, value

    def to_string(self) -> str:
        try:
            return self.describe(self.value)
        except (gdb.error, KeyError, ValueError) as error:
            return f"<cannot be read: {error}>"


def find_printer(value: gdb.Value) -> Printer | None:
    name = gdb.types.get_basic_type(value.type).tag or ""
    describe = DESCRIPTIONS.get(name.partition("<")[0])
    return Printer(describe, value) if describe else None


gdb.pretty_printers.append(find_printer)
