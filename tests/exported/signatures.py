"""Checks the op tables' signatures, which `exported_table --list` prints, against PyTorch's schemas."""

import argparse
import ast
import sys
from collections import defaultdict

import torch

HINTS = set("dtype layout device memory_format pin_memory non_blocking".split())
HINTS |= {"cudnn_enable", "cudnn_enabled"}
REQUIRED = object()

# Core ATen ops that devsel need not run with every argument.
EXCUSED = {
    "_fft_c2r.default": "complex",
    "_fft_r2c.default": "complex",
    "atan2.out": "export removes out=",
    "sym_is_contiguous.default": "export makes it a constant",
}
# Defaults that are spelt differently, and mean the same.
SAME = {
    ("padding", "valid", 0),
    ("value", 0, None),
    ("dims", (0, 1), None),
    ("p", None, 2),
}


def read_rows(lines):
    """For each name, its rows. Each maps a parameter to its default."""
    rows = defaultdict(list)
    for names, *parameters in map(str.split, lines):
        parts = [parameter.replace("==", "=").partition("=") for parameter in parameters]
        row = {name: ast.literal_eval(text) if text else REQUIRED for name, _, text in parts}
        for name in names.split("|"):
            rows[name].append(row)
    return rows


def overloads():
    for qualified in sorted({schema.name for schema in torch._C._jit_get_all_schemas()}):
        namespace, _, name = qualified.partition("::")
        if namespace in ("aten", "prims") and hasattr(getattr(torch.ops, namespace), name):
            packet = getattr(getattr(torch.ops, namespace), name)
            for overload in packet.overloads():
                op = getattr(packet, overload)
                # The others belong to TorchScript.
                if torch._C._dispatch_has_kernel(op.name()):
                    yield str(op).removeprefix("aten."), op


def candidates(rows, target):
    """The rows that binding tries, each with the name under which it is found."""
    pure = target.replace("__i", "__") if target.startswith("__i") else target.replace("_.", ".")
    for name in target, pure:
        found = [(key, row) for key in (name, name.rpartition(".")[0]) for row in rows.get(key, [])]
        if found:
            return found
    return []


def arguments_of(op, row):
    def named(name):
        return "input" if name == "self" and name not in row and "input" in row else name

    return {
        named(each.name): each.default_value if each.has_default_value() else REQUIRED
        for each in op._schema.arguments
        if each.name not in HINTS
    }


def fits(row, theirs):
    """Whether some call of the overload binds to the row."""
    return all(name in row for name, value in theirs.items() if value is REQUIRED) and all(
        name in theirs for name, value in row.items() if value is REQUIRED
    )


def plain(value):
    """A list of one number, repeated or not, means that number. An empty one means None."""
    if not isinstance(value, list):
        return value
    return tuple(value) if len(set(value)) > 1 else next(iter(value), None)


def problems_in(rows, verbose):
    unseen = {(name, parameter) for name in rows for row in rows[name] for parameter in row}
    matched = set()
    for target, op in overloads():
        found = [(name, row, arguments_of(op, row)) for name, row in candidates(rows, target)]
        found = [(name, row, theirs) for name, row, theirs in found if fits(row, theirs)]
        is_whole = any(theirs.keys() <= row.keys() for _, row, theirs in found)
        is_needed = torch.Tag.core in op.tags and "backward" not in target and target not in EXCUSED
        if not is_whole and (found or is_needed):
            yield f"no row takes every argument of {op._schema}"
        if found and verbose:
            print(op._schema)

        for name, row, theirs in found:
            matched.add(name)
            for parameter in theirs.keys() & row.keys():
                unseen -= {(other, parameter) for other in rows if row in rows[other]}
                ours, default = plain(row[parameter]), plain(theirs[parameter])
                if REQUIRED in (ours, default) or ours == default:
                    continue
                if (parameter, default, ours) not in SAME:
                    yield f"{target}: the default of {parameter} is {default}, not {ours}"

    foreign = ("_operator.", "torch.", "math.", "higher_order.", "transformers.")
    known = {name for name in rows if not name.startswith(foreign)}
    yield from (f"{name}: no overload fits" for name in sorted(known - matched))
    for name, parameter in sorted(unseen):
        if name in matched:
            yield f"{name}: no overload has the parameter {parameter}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="print each overload that has a row")
    verbose = parser.parse_args().verbose

    problems = list(problems_in(read_rows(sys.stdin), verbose))
    print(*problems, f"signatures: {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
