"""Writes tests/fixtures/exported/cases/ from the models in cases/. It needs PyTorch 2.13."""

import io
import json
import re
import sys
import zipfile
from pathlib import Path

import torch
from cases import control, inputs, modules, precision, refused, updates  # noqa: F401
from cases.case import CASES
from safetensors.torch import save_file

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "exported" / "cases"


def without_paths(record):
    """Of a node's metadata, this keeps what devsel reads, and names no folder of this machine."""
    if trace := record.get("stack_trace"):
        frames = re.findall(r'File "([^"]*)"(, line .*\n.*)', trace)
        record["stack_trace"] = "\n".join(
            f'File "{Path(file).name}"{rest}' for file, rest in frames if "/torch/" not in file
        )
    for key in ("from_node", "custom", "source_fn_stack"):
        record.pop(key, None)
    return record


def write_deflated(saved, path):
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name.endswith("model.json"):
                model = json.loads(data, object_hook=without_paths)
                data = json.dumps(model, separators=(",", ":"))
            if "/.data/" not in name and not name.endswith(".debug_pkl"):
                target.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


def write(save, thing, name):
    saved = io.BytesIO()
    save(thing, saved)
    write_deflated(saved, FOLDER / name)


def main(names):
    torch.set_num_threads(1)
    for case in CASES:
        if names and case.name not in names:
            continue
        torch.manual_seed(0)
        program = case.export()
        write(torch.export.save, program, f"{case.name}.pt2")
        if case.decomposed:
            write(torch.export.save, program.run_decompositions(), f"{case.name}_core.pt2")
    save_file(updates.expected(), FOLDER / "random_programs.safetensors")
    write(torch.save, {"x": torch.ones(1)}, "state_dict.pt")
    write(torch.jit.save, torch.jit.script(torch.nn.Identity()), "torchscript.pt")


if __name__ == "__main__":
    main(sys.argv[1:])
