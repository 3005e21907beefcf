"""Times PyTorch on the cases in a report's JSON, by the same method, and prints the ratios."""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from pytorch_settings import SETTINGS, emulates_bfloat16, settings_for, under
from pytorch_twins import Call, twin_of

# As in devsel::bench::Sampling.
WARMUP = 2
MIN_SAMPLES = 5
MAX_SAMPLES = 10_000
MIN_SECONDS = 0.2


@dataclass
class Timing:
    median: float
    spread: float
    samples: int

    def __str__(self) -> str:
        return f"{self.median * 1e6:12.1f} us {self.spread / self.median:5.0%}"


def measure(device: str, call: Call) -> Timing:
    def idle_time() -> float:
        if device != "cpu":
            torch.cuda.synchronize(device)
        return time.perf_counter()

    for _ in range(WARMUP):
        call()

    samples: list[float] = []
    total = 0.0
    while len(samples) < (MAX_SAMPLES if total < MIN_SECONDS else MIN_SAMPLES):
        start = idle_time()
        call()
        samples.append(idle_time() - start)
        total += samples[-1]

    low, median, high = statistics.quantiles(samples, method="inclusive")
    return Timing(median, high - low, len(samples))


def devsel_timings(report: dict[str, Any], device: str) -> Iterator[tuple[str, int, Timing]]:
    for series in report["series"]:
        for point in series["points"]:
            for measurement in point["measurements"]:
                if measurement["device"] == device:
                    yield series["name"], point["size"], Timing(**measurement["seconds"])


def choose_device(request: str | None, measured: list[str]) -> str:
    device = request or next((each for each in measured if each != "cpu"), "cpu")
    if device not in measured:
        sys.exit(f"the report has no figures for {device}, only for {', '.join(measured)}")
    if device != "cpu" and not torch.cuda.is_available():
        sys.exit(f"PyTorch {torch.__version__} cannot use {device}; install a CUDA build of it")
    return device


def compare(name: str, size: int, ours: Timing, device: str) -> dict[str, Any]:
    """Times a case's twin under each setting, and prints its row."""
    twin = twin_of(name, device, size)
    row = f"{name:40}{size:10} {ours}"
    pytorch: dict[str, Any] = dict.fromkeys(SETTINGS)
    for setting in settings_for(twin, device, ours.median):
        with under(setting, twin, device) as call:
            theirs = measure(device, call)
        ratio = theirs.median / ours.median
        pytorch[setting] = {**asdict(theirs), "ratio": ratio}
        row += f" {theirs}{ratio:7.2f}"

    print(row, flush=True)
    return {"name": name, "size": size, "devsel": asdict(ours), "pytorch": pytorch}


def save(figures: dict[str, Any], path: Path) -> None:
    """Replaces the file whole, so that a run which is killed leaves its last complete state."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_text(json.dumps(figures, indent=2) + "\n")
        partial.replace(path)
    except OSError as error:
        sys.exit(f"cannot write {path}: {error.strerror}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="what a report's --json wrote here")
    parser.add_argument("--device", help="by default the report's first GPU, or else the CPU")
    parser.add_argument("--json", type=Path, help="also save the figures here, after each case")
    arguments = parser.parse_args()

    try:
        report = json.loads(arguments.report.read_text())
        hardware = report["hardware"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"cannot read a report from {arguments.report}: {error}")

    device = choose_device(arguments.device, hardware["devices"])
    model = hardware["cpu"]["model"] if device == "cpu" else torch.cuda.get_device_name(device)
    torch.manual_seed(0)
    torch.set_num_threads(hardware["cpu"]["threads"])

    print(f"PyTorch {torch.__version__} on {device} ({model}).")
    print("Each time has its spread, and then its ratio to devsel's. Above 1, devsel is faster.")
    if emulates_bfloat16(device):
        print("This CPU has no bfloat16 kernels, so only the short cases run under autocast.")
    headings = "".join(f"{heading:>29}" for heading in SETTINGS.values())
    print(f"{'case':40}{'size':>10}{'devsel':>22}{headings}", flush=True)

    cases: list[dict[str, Any]] = []
    figures = {"pytorch": torch.__version__, "device": device, "model": model, "cases": cases}
    for name, size, ours in devsel_timings(report, device):
        cases.append(compare(name, size, ours, device))
        if arguments.json:
            save(figures, arguments.json)


if __name__ == "__main__":
    main()
