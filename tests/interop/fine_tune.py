"""Fine-tunes a published ResNet-18 in PyTorch and in devsel, and compares them.

Usage: fine_tune.py PROGRAM, where PROGRAM is the target fine_tune. It downloads the weights.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import timm
import torch
from safetensors.torch import load_file, save_file

STEPS, BATCH, SIDE, CLASSES = 5, 8, 64, 10


def train(model, x, y):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    losses = []
    for images, labels in zip(x, y, strict=True):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return np.array(losses)


def compare(program, folder, dtype):
    """Returns the largest relative differences in the losses, and in the tuned model's logits."""
    torch.manual_seed(0)
    model = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=CLASSES).to(dtype)
    x = torch.randn(STEPS + 1, BATCH, 3, SIDE, SIDE).to(dtype)
    y = torch.randint(CLASSES, (STEPS, BATCH))
    held_out, x = x[0], x[1:].clone()

    torch.export.save(torch.export.export(model.train(), (held_out.clone(),)), folder / "model.pt2")
    save_file({"x": x, "y": y}, folder / "batches.safetensors")
    subprocess.run([program, folder], check=True)
    ours, theirs = np.load(folder / "losses.npy"), train(model, x, y)

    with torch.no_grad():
        expected = model.eval()(held_out)
        model.load_state_dict(load_file(folder / "tuned.safetensors"), strict=True)
        logits = ((model(held_out) - expected).abs().max() / expected.abs().max()).item()
    losses = np.abs(ours / theirs - 1).max()
    print(f"{dtype}\n  PyTorch {theirs}\n  devsel  {ours}")
    print(f"  the losses differ by {losses:.1e}, and the logits after loading back by {logits:.1e}")
    return losses, logits


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        single, _ = compare(sys.argv[1], Path(name), torch.float32)
        double = compare(sys.argv[1], Path(name), torch.float64)

    # Training magnifies rounding: PyTorch's own losses differ by 1e-3 between the two dtypes. So
    # the weights are checked in float64.
    agrees = single <= 1e-4 and all(gap <= 1e-10 for gap in double)
    sys.exit(0 if agrees else "devsel and PyTorch differ")
