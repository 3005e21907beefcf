"""Compares the time and the peak memory of the tabular job's trees with those of twin.py.

compare_tabular.py PROGRAM [ROWS [ROUNDS]]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

FOLDS, TREES, GROUP = "2", "10", 1_000_000


def made_up_rows(random: np.random.Generator, count: int) -> pa.Table:
    """Eight measurements, of which one has gaps, four counts, and a label that depends on some."""
    columns = {f"x{i}": random.normal(size=count).round(3) for i in range(8)}
    columns |= {f"n{i}": random.poisson(5 * i + 2, count) for i in range(4)}
    score = columns["x0"] * columns["x1"] + np.sin(columns["x2"]) + (columns["n0"] - 2) / 2
    columns["x3"][random.random(count) < 0.05] = np.nan
    return pa.table(columns | {"label": (score + random.normal(size=count) / 2 > 0).astype("i4")})


def write_table(path: str, rows: int) -> None:
    random = np.random.default_rng(0)
    with pq.ParquetWriter(path, made_up_rows(random, 1).schema) as writer:
        for first in range(0, rows, GROUP):
            writer.write_table(made_up_rows(random, min(GROUP, rows - first)))


def measure(name: str, *command: str) -> float:
    run = subprocess.run(["time", "--format=%e %M", *command], check=True, capture_output=True)
    seconds, kilobytes = map(float, run.stderr.split()[-2:])
    accuracy = json.loads(run.stdout.splitlines()[-1])["mean_accuracy"]
    print(f"  {name:7} {seconds:6.1f} s {kilobytes / 1e6:5.2f} GB  accuracy {accuracy:.4f}")
    return seconds


def main() -> None:
    rows = int(sys.argv[2]) if len(sys.argv) > 2 else 20_000_000
    rounds = int(sys.argv[3]) if len(sys.argv) > 3 else 3
    twin = sys.executable, str(Path(__file__).with_name("twin.py"))
    with tempfile.TemporaryDirectory() as folder:
        write_table(table := f"{folder}/table.parquet", rows)
        for model in ("forest", "boosted") * rounds:
            print(model)
            options = "--label", "label", "--model", model, "--folds", FOLDS, "--trees", TREES
            on_cpu = "--prepare-device", "cpu", "--train-device", "cpu"
            ours = measure("devsel", sys.argv[1], table, *options, *on_cpu)
            theirs = measure("Python", *twin, table, model, FOLDS, TREES)
            print(f"  ratio {theirs / ours:.2f}", flush=True)


if __name__ == "__main__":
    main()
