"""Resumes training in PyTorch from the files that devsel stored, for the tests beside this.

usage: stored_reference.py tests/fixtures/stored
"""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn, optim


def resume(folder, name, make):
    layers = [nn.Conv2d(1, 2, 3, bias=False), nn.BatchNorm2d(2), nn.Tanh(), nn.Flatten()]
    model = nn.Sequential(*layers, nn.Linear(8, 3))
    model.load_state_dict(load_file(folder / "model.safetensors"))

    stored = load_file(folder / f"{name}.safetensors")
    parameters = list(model.parameters())
    optimizer = make(parameters)
    for key, tensor in stored.items():
        if key.startswith("state."):
            _, position, field = key.split(".")
            optimizer.state[parameters[int(position)]][field] = tensor.float()

    # Every release was trained on the first one's batch.
    images = torch.from_numpy(np.load(folder / "../0.1/images.npy"))
    labels = torch.from_numpy(np.load(folder / "../0.1/labels.npy"))
    losses = []
    for _ in range(3):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    losses.append(nn.functional.cross_entropy(model.eval()(images), labels).item())
    print(folder.name, name, ", ".join(f"{loss:.7f}" for loss in losses))


if __name__ == "__main__":
    first, second = Path(sys.argv[1], "0.1"), Path(sys.argv[1], "0.2")
    resume(first, "sgd", lambda p: optim.SGD(p, 0.1, momentum=0.9))
    resume(first, "adam", lambda p: optim.Adam(p, 0.02))

    def adamw(p):
        groups = [{"params": p[:3]}, {"params": p[3:], "lr": 0.03, "weight_decay": 0}]
        return optim.AdamW(groups, 0.01, weight_decay=0.5)

    resume(second, "sgd", lambda p: optim.SGD(p, 0.1, momentum=0.8, nesterov=True))
    resume(second, "adam", lambda p: optim.Adam(p, 0.02, betas=(0.8, 0.9)))
    resume(second, "adamw", adamw)
    resume(second, "rmsprop", lambda p: optim.RMSprop(p, 0.005, 0.9, momentum=0.5, centered=True))
