"""Compares the time to ResNet-50's first result, and the peak memory, with the engines'.

    first_result.py PROGRAM MODEL_FOLDER

devsel's figures are for its whole process. The engines' leave out Python's own start and memory.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

MODEL, ROUNDS = "resnet50-1", 7


def measure(name: str) -> tuple[float, ...]:
    program, folder = sys.argv[1:]
    if name != "devsel":
        worker = [sys.executable, str(Path(__file__).with_name("engine_worker.py"))]
        figures = subprocess.check_output([*worker, name, "1", folder, MODEL])
        return tuple(map(float, figures.split()))

    command = ["time", "--format=%M", program, f"{folder}/{MODEL}.pt2"]
    environment = {**os.environ, "DEVSEL_NUM_THREADS": "1"}
    start = time.perf_counter()
    kilobytes = subprocess.run(command, env=environment, check=True, capture_output=True).stderr
    return time.perf_counter() - start, int(kilobytes) / 1000


def main() -> None:
    names = ["devsel", "onnxruntime", "openvino"]
    rounds = [{name: measure(name) for name in names} for _ in range(ROUNDS)]
    for part, unit in enumerate(["s to the first result", "MB at the peak"]):
        for name in names:
            own = statistics.median(each[name][part] for each in rounds)
            ratio = statistics.median(each[name][part] / each["devsel"][part] for each in rounds)
            print(f"{name:12} {own:6.3g} {unit:22} {ratio:.2f}")


if __name__ == "__main__":
    main()
