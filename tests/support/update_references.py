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
from torch.nn.attention import SDPBackend, sdpa_kernel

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


def make_tensor(description, float_type):
    values = torch.tensor(description["values"], dtype=torch.float64)
    dtype = getattr(torch, description["dtype"])
    tensor = values.to(float_type if dtype == torch.bfloat16 else dtype)
    return tensor.reshape(description["shape"]).requires_grad_(description["grad"])


def results(question, float_type=torch.float64):
    """The result and the gradients, by their labels' ends. Halves are computed in `float_type`."""
    inputs = {name: make_tensor(value, float_type) for name, value in question["inputs"].items()}
    result = eval(question["expression"], {"torch": torch, "F": F, **HELPERS, **inputs})
    if result.requires_grad:
        result.backward(incoming_gradient(result))
    gradients = {f"/d{name}": x.grad for name, x in inputs.items() if x.grad is not None}
    return {"": result, **gradients}


def largest(tensor):
    return max(tensor.detach().double().abs().nan_to_num(0, 0, 0).flatten().tolist(), default=0)


def rounding_errors(question, exact):
    """PyTorch's own largest errors in half precision, in epsilons. They come from the rounding of
    intermediate results, which no tolerance for the last rounding covers."""
    errors = dict.fromkeys(exact, 0)
    for dtype in (torch.float16, torch.bfloat16):
        try:
            # Like any GPU's attention, this one rounds the probabilities.
            torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
            with sdpa_kernel(SDPBackend.MATH):
                rounded = results(question, dtype)
            own = {key: largest(rounded[key] - x) for key, x in exact.items()}
        except (RuntimeError, NotImplementedError):
            return {key: largest(x) for key, x in exact.items()}
        for key, error in own.items():
            errors[key] = max(errors[key], error / torch.finfo(dtype).eps)

    # Where PyTorch is worse than this, as when it sums in half precision, it is no excuse.
    return {key: min(errors[key], 4 * max(largest(x), 1)) for key, x in exact.items()}


def answer(question):
    exact = results(question)
    floats = {key: x for key, x in exact.items() if x.is_floating_point()}
    errors = rounding_errors(question, floats) if question["label"].startswith("bfloat16") else {}
    for key, tensor in exact.items():
        error = f" ~{errors[key]:.2g}" if errors.get(key) else ""
        yield f" {question['label']}{key} {summary(tensor)}{error}"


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
