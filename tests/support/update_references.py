#!/usr/bin/env python3
"""Asks PyTorch for the answers to the op tables, and writes them beside their tests.

Usage: update_references.py build/bin/device_tests
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import torch
import torch.nn.functional as F

TESTS = Path(__file__).resolve().parent.parent

# op_reference.cpp and op_table.cpp follow the same rules as summary() and incoming_gradient().
SAMPLE_COUNT = 8


def summary(tensor):
    values = tensor.detach().double().flatten().tolist()
    count = min(len(values), SAMPLE_COUNT)
    total = math.fsum((1 + i % 7 / 8) * x for i, x in enumerate(values) if math.isfinite(x))
    samples = [values[i * len(values) // count] for i in range(count)]

    digits = 12 if tensor.is_floating_point() else 17
    dtype = str(tensor.dtype).removeprefix("torch.")
    shape = ",".join(map(str, tensor.shape))
    return " ".join([dtype, f"({shape})", *(f"{x:.{digits}g}" for x in [total, *samples])])


def incoming_gradient(result):
    values = (torch.arange(result.numel()) * 5 % 11 - 4) / 8
    return values.to(result.dtype).reshape(result.shape)


def optimised(method, start, curvature, **options):
    parameter = start.detach().requires_grad_()
    optimizer = method([parameter], **options)
    for _ in range(3):
        optimizer.zero_grad()
        (parameter * parameter * curvature.detach()).sum().backward()
        optimizer.step()
    return parameter.detach()


def layer_output(layer, dtype, call):
    """The twin of layer_rows.hpp."""
    layer.to(dtype)
    with torch.no_grad():
        for place, (name, parameter) in enumerate(layer.named_parameters()):
            angles = torch.arange(parameter.numel(), dtype=torch.float64) * 0.7
            values = (angles + place + sum(name.encode())).sin() * 0.4
            parameter.copy_(values.view(parameter.shape))
    return call(layer)


def weight_gradients(layer, dtype, call):
    loss = layer_output(layer, dtype, call).sin().sum()
    return torch.cat([x.flatten() for x in torch.autograd.grad(loss, list(layer.parameters()))])


HELPERS = {helper.__name__: helper for helper in (optimised, layer_output, weight_gradients)}


def make_tensor(description):
    values = torch.tensor(description["values"], dtype=torch.float64)
    dtype = "float64" if description["dtype"] == "bfloat16" else description["dtype"]
    tensor = values.to(getattr(torch, dtype)).reshape(description["shape"])
    return tensor.requires_grad_(description["grad"])


def answer(question):
    inputs = {name: make_tensor(value) for name, value in question["inputs"].items()}
    result = eval(question["expression"], {"torch": torch, "F": F, **HELPERS, **inputs})
    yield f" {question['label']} {summary(result)}"

    if result.requires_grad:
        result.backward(incoming_gradient(result))
    for name, tensor in inputs.items():
        if tensor.grad is not None:
            yield f" {question['label']}/d{name} {summary(tensor.grad)}"


def answer_table(questions):
    rows = {}
    for question in map(json.loads, questions.read_text().splitlines()):
        rows.setdefault(question["expression"], {})[question["label"]] = question

    for expression, cases in rows.items():
        yield expression
        for label, question in cases.items():
            try:
                yield from answer(question)
            except Exception as error:
                sys.exit(f"PyTorch refuses {expression} for {label}: {error}")


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")

    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "DEVSEL_TEST_EXPORT_DIR": folder}
        subprocess.run([sys.argv[1], "[table]"], env=environment, check=True)
        for questions in sorted(Path(folder).rglob("*.txt")):
            name = questions.relative_to(folder)
            (TESTS / name).write_text("\n".join(answer_table(questions)) + "\n")
            print(f"wrote {name} with PyTorch {torch.__version__}")


if __name__ == "__main__":
    main()
