"""Exports the architectures of examples/pretrained into a folder, and then prints a line.

export_models.py FOLDER
"""

import sys
from pathlib import Path

import timm
import torch
from transformers import BertConfig, BertModel


def save(name: str, model: torch.nn.Module, *inputs: torch.Tensor) -> None:
    sizes = [dict.fromkeys(range(x.dim()), torch.export.Dim.AUTO) for x in inputs]
    program = torch.export.export(model.eval(), inputs, dynamic_shapes=sizes)
    torch.export.save(program, Path(sys.argv[1], f"{name}.pt2"))


def main() -> None:
    save("resnet18", timm.create_model("resnet18"), torch.randn(2, 3, 224, 224))

    config = BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1536)
    config.use_cache = False
    ids = torch.randint(config.vocab_size, (2, 16))
    save("minilm", BertModel(config), ids, torch.ones_like(ids), torch.zeros_like(ids))
    print("exported", flush=True)


if __name__ == "__main__":
    main()
