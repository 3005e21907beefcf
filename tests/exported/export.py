"""Exports models with torch.export, each with a case to check a runtime against.

For each model, NAME.pt2 is the program, and NAME.safetensors is what the eager module computes at
another batch size. reference.py lists its keys.
"""

import argparse
import copy
import logging
import sys
import time
import warnings
import zlib
from collections import Counter
from pathlib import Path

import torch
from portable import make_portable
from reference import run_eagerly
from safetensors.torch import save_file
from zoo import SETS, cases_in

EXPORTED_BATCH, CHECKED_BATCH = 2, 3
EXPORTED_LENGTH, CHECKED_LENGTH = 10, 13


# Some of its queries see no key. Once that softmax is spelled out, PyTorch's gradients are NaN too.
NAN_WHEN_DECOMPOSED = {"modernbert"}


class NotExportable(Exception):
    """The model runs, but PyTorch cannot export it."""


def split_arguments(inputs):
    return ((), inputs) if isinstance(inputs, dict) else (inputs, {})


def export_program(model, case, decompose, path):
    args, kwargs = split_arguments(case.inputs(EXPORTED_BATCH, EXPORTED_LENGTH))

    # Unlike Dim.AUTO, Dim.DYNAMIC fails if the model fixes the size.
    dimensions = (0, 1) if case.dynamic_length else (0,)
    shapes = torch.export.ShapesCollection()
    for tensor in (*args, *kwargs.values()):
        shapes[tensor] = dict.fromkeys(dimensions, torch.export.Dim.DYNAMIC)

    try:
        program = torch.export.export(model, args, kwargs, dynamic_shapes=shapes)
        if decompose or case.decomposed:
            program = program.run_decompositions()
        case.edit(program.graph)
        torch.export.save(program, path)
    except Exception as error:
        path.unlink(missing_ok=True)
        raise NotExportable(first_line(error)) from error


def write_files(case, program_path, reference_path, decompose):
    torch.manual_seed(zlib.crc32(program_path.stem.encode()))
    model = case.create()

    # The call runs on a copy, so that the program holds the buffers as they were before it.
    length = CHECKED_LENGTH if case.dynamic_length else EXPORTED_LENGTH
    args, kwargs = split_arguments(case.inputs(CHECKED_BATCH, length))
    gradients = not case.pretrained and not (decompose and program_path.stem in NAN_WHEN_DECOMPOSED)
    reference = run_eagerly(copy.deepcopy(model), args, kwargs, gradients)

    export_program(model, case, decompose, program_path)
    save_file(reference, reference_path)


def first_line(error):
    line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {line[:200]}"


def process(name, case, options):
    """Returns the outcome for one model, and a detail to print after it."""
    program_path = options.out_dir / f"{name}.pt2"
    reference_path = program_path.with_suffix(".safetensors")
    if program_path.exists() and reference_path.exists():
        return "already there", ""

    start = time.monotonic()
    try:
        write_files(case, program_path, reference_path, options.decompose)
    except NotExportable as error:
        return "not exportable", str(error)
    except Exception as error:
        return "broken", first_line(error)

    if options.portable:
        make_portable(program_path)
    return (
        "exported",
        f"{program_path.stat().st_size / 1e6:.1f} MB, {time.monotonic() - start:.0f} s",
    )


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--set", choices=SETS, default="zoo")
    parser.add_argument("--decompose", action="store_true", help="call run_decompositions() first")
    parser.add_argument("--portable", action="store_true", help="write files fit to commit")
    parser.add_argument("names", nargs="*", help="by default, every model in the set")
    options = parser.parse_intermixed_args()

    known = cases_in(options.set)
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"unknown model {', '.join(unknown)}; the set has {', '.join(known)}")
    return options


def main():
    options = parse_arguments()
    options.out_dir.mkdir(parents=True, exist_ok=True)

    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    logging.disable(logging.ERROR)

    cases = cases_in(options.set)
    counts = Counter()
    for name in options.names or cases:
        outcome, detail = process(name, cases[name], options)
        counts[outcome] += 1
        print(f"{name:24} {outcome:15} {detail}".rstrip(), flush=True)

    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return 1 if counts["broken"] else 0


if __name__ == "__main__":
    sys.exit(main())
