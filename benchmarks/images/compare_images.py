"""Compares an epoch over a folder of JPEG files with PyTorch's loader and Pillow.

    compare_images.py PROGRAM

The images are crops of scikit-learn's two sample photographs, at ImageNet's usual size.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_images
from torch.utils.data import DataLoader
from torchvision import transforms
from torchvision.datasets import ImageFolder

IMAGES, ROUNDS = 384, 5
JOBS = {
    "training": [transforms.RandomResizedCrop(224), transforms.RandomHorizontalFlip()],
    "validation": [transforms.Resize(256), transforms.CenterCrop(224)],
}


def write_images(folder: Path) -> None:
    random = np.random.default_rng(0)
    photographs = load_sample_images().images
    for number in range(IMAGES):
        top, left = random.integers(50), random.integers(140)
        path = folder / str(number % 2) / f"{number}.jpg"
        path.parent.mkdir(exist_ok=True)
        pixels = photographs[number % 2][top : top + 375, left : left + 500]
        Image.fromarray(pixels).save(path, quality=90)


def compare(folder: str, job: str, workers: int) -> None:
    normalize = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    steps = transforms.Compose([*JOBS[job], transforms.ToTensor(), normalize])
    loader = DataLoader(
        ImageFolder(folder, steps), 32, num_workers=workers, persistent_workers=workers > 0
    )

    def peer() -> float:
        start = time.perf_counter()
        for _ in loader:
            pass
        return time.perf_counter() - start

    def ours() -> float:
        return float(subprocess.check_output([sys.argv[1], folder, job, str(workers)]))

    peer()
    rounds = [(ours(), peer()) for _ in range(ROUNDS)]
    rate = IMAGES / statistics.median(own for own, _ in rounds)
    ratios = [theirs / own for own, theirs in rounds]
    print(
        f"{job:10} {workers} workers {rate:5.0f} images/s"
        f"  {statistics.median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})",
        flush=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_images(Path(folder))
        for job in JOBS:
            for workers in (0, 1, 2):
                compare(folder, job, workers)


if __name__ == "__main__":
    main()
