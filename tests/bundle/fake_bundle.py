"""A bundle whose programs are shell scripts, and a host to run it on."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import unittest
from pathlib import Path

MAKE = Path(__file__).with_name("make.sh")

# Each program records its call, and then does as $FAKE_<name> says, or else as a good run would.
PREAMBLE = r"""#!/usr/bin/env bash
name=${0##*/}
echo "$name $* | $DEVSEL_TEST_DEVICE | $LD_LIBRARY_PATH" >>"$FAKE_CALLS"
option() { while (($# > 1)); do [[ $1 == "$wanted" ]] && echo "$2"; shift; done; }
device=$(wanted=--device option "$@")
json=$(wanted=--json option "$@") svg=$(wanted=--svg option "$@")
fake=FAKE_$name
eval "${!fake}"
"""

DEVICE_INFO = r"""
echo "cpu     Fake CPU, avx2, 2 threads"
if [[ $FAKE_GIB == 0 ]]; then
  printf 'CUDA is unavailable: no driver\nUsing device: cpu\n'
  exit
fi
echo "cuda:0  Fake GPU, compute capability 9.0, $FAKE_GIB GiB, PCI 0000:01:00.0"
echo "CUDA    driver 13.0, runtime 13.0"
library=$(IFS=:; for folder in $LD_LIBRARY_PATH; do ls "$folder/libcublas.so.13" 2>/dev/null; done)
if [[ $library ]]; then echo "cuBLAS  $library"; else echo "cuBLAS could not be loaded"; fi
echo "Using device: cuda:0"
"""

TESTS = 'echo "All tests passed (3 assertions in 1 test case)"'
REPORT = r"""echo "{\"device\": \"$device\"}" >"$json"; echo "<svg>$name</svg>" >"$svg" """
EXAMPLE = 'echo "Using device: $device"; '

PROGRAMS = {
    "device_info": DEVICE_INFO,
    "matmul": EXAMPLE + r"printf '[[22., 28.],\n [49., 64.]]\n1.0 GFLOP/s\n'",
    "linear": EXAMPLE + "echo 'model(x) = tensor([0.7698])'",
    "classify": EXAMPLE
    + """echo "${right:-8603} of 10000 right"
    echo "Largest difference from PyTorch's logits: ${difference:-3.8e-06} over 256 images" """,
    "train": """echo "Training the model on $device, with ${dataset:-Fashion-MNIST}"
    for n in 1 2 3 4 5; do echo "epoch $n: loss 0.3, test accuracy ${percent:-87.10}%"; done""",
    "custom_kernel": EXAMPLE + "echo '1., 4., 9., 16., 25., 36. and 1., 5., 14., 30., 55., 91.'",
    "device_tests": TESTS,
    "stress_tests": TESTS,
    "shared_memory_tests": TESTS,
    "report": REPORT,
    "op_report": REPORT,
}

SANITIZER = r"""#!/usr/bin/env bash
tool=$2
while [[ $1 == --* ]]; do shift 2; done
"$@" || exit
if [[ $tool == racecheck ]]; then
  echo "========= RACECHECK SUMMARY: ${FAKE_HAZARDS:-0} hazards displayed"
else
  echo "========= ERROR SUMMARY: 0 errors"
fi
"""


def write(path, text="", executable=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if executable:
        path.chmod(0o755)
    return path


def make_bundle(folder, extra_programs=(), options=()):
    """Runs make.sh for `folder`/bundle."""
    programs = [
        write(folder / "programs" / name, PREAMBLE + body + "\n", executable=True)
        for name, body in PROGRAMS.items()
    ]
    for split in ("train", "t10k"):
        for kind in ("images-idx3", "labels-idx1"):
            (folder / "data").mkdir(exist_ok=True)
            (folder / "data" / f"{split}-{kind}-ubyte.gz").touch()

    command = [MAKE, *options, "--data", folder / "data", folder / "bundle", "a fake bundle"]
    return subprocess.run([*command, *programs, *extra_programs], capture_output=True, text=True)


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"still waiting after {seconds} s")
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class FakeHost(unittest.TestCase):
    """It has a GPU of 80 GiB, cuBLAS on the loader's path and compute-sanitizer, but no PyTorch."""

    @classmethod
    def setUpClass(cls):
        cls.made = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        make_bundle(cls.made).check_returncode()

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.bundle = shutil.copytree(self.made / "bundle", self.folder / "bundle")
        self.out = self.folder / "out"

        write(self.folder / "toolkit/libcublas.so.13", "a library")
        write(self.folder / "tools/compute-sanitizer", SANITIZER, executable=True)
        python = f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n'
        (self.folder / "tmp").mkdir()
        self.environment = {
            "PATH": f"{self.folder / 'tools'}:{os.defpath}",
            "LD_LIBRARY_PATH": self.folder / "toolkit",
            "PYTHON": write(self.folder / "tools/python", python, executable=True),
            "PYTHONPATH": self.folder / "site-packages",
            "OUT": self.out,
            "TMPDIR": self.folder / "tmp",
            "FAKE_CALLS": write(self.folder / "calls"),
            "FAKE_GIB": "79.2",
        }

    def start(self, *stages, **environment):
        process = subprocess.Popen(
            [self.bundle / "run", *stages],
            env={**self.environment, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def run_bundle(self, *stages, status=0, **environment):
        process = self.start(*stages, **environment)
        output, _ = process.communicate(timeout=120)
        self.assertEqual(process.returncode, status, output)
        return output

    def keep_steps(self, **limits):
        """Cuts the plan down to the setup and these steps."""
        lines = []
        for line in (self.bundle / "plan.txt").read_text().splitlines():
            if match := re.fullmatch(r"(\w+) +(\w+) +\d+", line):
                stage, step = match.groups()
                if step in limits:
                    lines.append(f"{stage} {step} {limits[step]}")
                elif stage == "setup":
                    lines.append(line)
        write(self.bundle / "plan.txt", "\n".join(lines) + "\n")

    def install_pytorch(self, cuda):
        write(self.folder / "site-packages/torch/__init__.py", "raise SystemExit('imported')")
        write(self.folder / "site-packages/torch/version.py", f"cuda: str = {cuda!r}\n")

    def calls(self, program):
        lines = (self.folder / "calls").read_text().splitlines()
        return [line for line in lines if line.startswith(program + " ")]

    def files(self):
        return sorted(path.name for path in self.out.iterdir())

    def summary(self):
        return (self.out / "summary.txt").read_text()

    def archived(self, name):
        with tarfile.open(self.out / "results.tar.gz") as archive:
            return archive.extractfile(f"results/{name}").read()
