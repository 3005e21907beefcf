#!/usr/bin/env python3
"""Checks the `pretrained` example against PyTorch on both published checkpoints.

It downloads them (about 140 MB) into Hugging Face's cache. It needs timm and transformers.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import timm
import torch
import transformers
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file

Tensors = dict[str, torch.Tensor]

# The largest error in an output, over that output's largest magnitude.
TOLERANCE = 1e-4

SENTENCES = [
    "The cat sat on the mat",
    "Interest rates rose",
    "A library that picks its device at run time should give the same answers on each of them.",
]


def run_timm(folder: Path) -> tuple[Tensors, Tensors]:
    """Returns some inputs, and PyTorch's outputs for them."""
    model = timm.create_model("resnet18", checkpoint_path=folder / "model.safetensors").eval()
    images = torch.randn(2, 3, 224, 224, generator=torch.Generator().manual_seed(0))
    return {"pixel_values": images}, {"logits": model(images)}


def run_transformers(folder: Path) -> tuple[Tensors, Tensors]:
    """Returns some inputs, and PyTorch's outputs for them."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    inputs = dict(tokenizer(SENTENCES, padding=True, return_tensors="pt"))
    result = transformers.AutoModel.from_pretrained(folder).eval()(**inputs)

    mask = inputs["attention_mask"].unsqueeze(-1)
    mean = (result.last_hidden_state * mask).sum(1) / mask.sum(1)
    return inputs, {
        "last_hidden_state": result.last_hidden_state,
        "pooler_output": result.pooler_output,
        "sentence_embedding": torch.nn.functional.normalize(mean),
    }


MODELS: dict[str, tuple[str, Callable[[Path], tuple[Tensors, Tensors]]]] = {
    "resnet18": ("timm/resnet18.a1_in1k", run_timm),
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", run_transformers),
}


def download(repository: str) -> Path:
    files = ["model.safetensors", "config.json", "tokenizer*.json"]
    return Path(snapshot_download(repository, allow_patterns=files))


def run_devsel(command: list[str | Path], inputs: Tensors) -> Tensors:
    with tempfile.TemporaryDirectory() as scratch:
        input_file = Path(scratch, "input.safetensors")
        output_file = Path(scratch, "output.safetensors")
        save_file(inputs, input_file)

        files: list[str | Path] = ["--input", input_file, "--output", output_file]
        status = subprocess.run([*command, *files], stdout=subprocess.DEVNULL, check=False)
        if status.returncode != 0:
            sys.exit(f"{command[0]} failed with status {status.returncode}")
        return dict(load_file(output_file))


def relative_error(actual: torch.Tensor, expected: torch.Tensor) -> float:
    if actual.shape != expected.shape:
        return float("inf")
    return float((actual - expected).abs().max() / expected.abs().max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built example: build/bin/pretrained")
    parser.add_argument("--device", default="auto", help="the example's; PyTorch uses the CPU")
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"there is no {arguments.program}; build it first")

    failures = 0
    for model, (repository, run_pytorch) in MODELS.items():
        folder = download(repository)
        with torch.no_grad():
            inputs, expected = run_pytorch(folder)
        command = [arguments.program.resolve(), model, folder, "--device", arguments.device]
        actual = run_devsel(command, inputs)

        for name, tensor in expected.items():
            error = relative_error(actual[name], tensor)
            passed = error <= TOLERANCE  # False for NaN.
            failures += not passed
            print(f"{repository} {name}: relative error {error:.1e} {'ok' if passed else 'FAILED'}")

    if failures:
        sys.exit(f"{failures} outputs are further than {TOLERANCE} from PyTorch's")


if __name__ == "__main__":
    main()
