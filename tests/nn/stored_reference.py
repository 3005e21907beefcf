"""Resumes training in PyTorch from the files that devsel stored, for stored_test.cpp's values.

usage: stored_reference.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn


def resume(folder, name, method, **options):
    layers = [nn.Conv2d(1, 2, 3, bias=False), nn.BatchNorm2d(2), nn.Tanh(), nn.Flatten()]
    model = nn.Sequential(*layers, nn.Linear(8, 3))
    model.load_state_dict(load_file(folder / "model.safetensors"))

    stored = load_file(folder / f"{name}.safetensors")
    parameters = list(model.parameters())
    optimizer = method(parameters, lr=stored.pop("lr").item(), **options)
    for key, tensor in stored.items():
        _, position, field = key.split(".")
        optimizer.state[parameters[int(position)]][field] = tensor.float()

    images = torch.from_numpy(np.load(folder / "images.npy"))
    labels = torch.from_numpy(np.load(folder / "labels.npy"))
    losses = []
    for _ in range(3):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    losses.append(nn.functional.cross_entropy(model.eval()(images), labels).item())
    print(name, ", ".join(f"{loss:.7f}" for loss in losses))


if __name__ == "__main__":
    resume(Path(sys.argv[1]), "sgd", torch.optim.SGD, momentum=0.9)
    resume(Path(sys.argv[1]), "adam", torch.optim.Adam)
