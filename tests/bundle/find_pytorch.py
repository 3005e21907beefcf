"""Prints whether PyTorch has CUDA, and each folder where pip put a cuBLAS or a cuDNN for it.

It does not import PyTorch, which can take many seconds.
"""

import importlib.util
import re
import sys
from pathlib import Path

folders = [Path(entry) for entry in sys.path]

torch = importlib.util.find_spec("torch")
if torch is not None and torch.origin is not None:
    package = Path(torch.origin).parent
    has_cuda = re.search(r"^cuda\b.*= *['\"]", (package / "version.py").read_text(), re.MULTILINE)
    print("pytorch", "cuda" if has_cuda else "cpu")
    folders.insert(0, package.parent)

# CUDA 13's wheels use nvidia/cu13/lib, and CUDA 12's nvidia/cublas/lib.
for name in ("cublas", "cudnn"):
    libraries = (path for each in folders for path in each.glob(f"nvidia/*/lib/lib{name}.so.*"))
    for folder in dict.fromkeys(library.parent for library in libraries):
        print(name, folder)
