#!/usr/bin/env python3
"""Exports a pretrained model from timm, without its last layer, for the transfer_learning example.

export_backbone.py FOLDER [MODEL]
"""

import sys
from pathlib import Path

import timm
import torch


def export(model: torch.nn.Module, side: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    images = torch.zeros(2, 3, side, side)
    batch = {0: torch.export.Dim("batch")}
    for mode in ("train", "eval"):
        program = torch.export.export(
            model.train(mode == "train"), (images,), dynamic_shapes=(batch,)
        )
        torch.export.save(program, folder / f"{mode}.pt2")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    name = sys.argv[2] if len(sys.argv) == 3 else "resnet18.a1_in1k"
    model = timm.create_model(name, pretrained=True, num_classes=0)
    export(model, model.pretrained_cfg["input_size"][-1], Path(sys.argv[1]))


if __name__ == "__main__":
    main()
