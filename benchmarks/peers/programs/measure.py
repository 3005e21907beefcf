"""Compares whole programs with their twins in libtorch: rebuilding, start-up and memory.

measure.py LIBTORCH_PREFIX BUILD_FOLDER
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, capture_output=True).stderr


def seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    run(*command)
    return time.perf_counter() - start


def megabytes(program: Path) -> float:
    # GNU time is small. A child of this process would count Python's own memory in its peak.
    return int(run("time", "--format=%M", program).split()[-1]) / 1000


def rebuild_seconds(program: Path) -> float:
    """Losing its object file costs a program what an edit does, and leaves the source alone."""
    objects = program.parent / "CMakeFiles" / f"{program.name}.dir"
    (object_file,) = objects.glob("*.cpp.o")
    object_file.unlink()
    return seconds("cmake", "--build", program.parent, "--target", program.name)


def build(folder: Path, build_type: str, libtorch: str, *targets: str) -> None:
    # The peer is a CPU build. There is no ccache, which would turn a rebuild into a lookup.
    options = [f"-DCMAKE_BUILD_TYPE={build_type}", f"-DLIBTORCH={libtorch}", "-DDEVSEL_CUDA=OFF"]
    configure: list[str | Path] = ["cmake", "-G", "Ninja", "-S", HERE, "-B", folder, *options]
    subprocess.run(configure, check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["ninja", "--quiet", "-C", folder, *targets], check=True)


def compare(
    name: str, measure: Callable[[Path], float], ours: list[Path], peers: list[Path], rounds: int
) -> None:
    """Measures all the programs in turn in each round, and prints each peer over each of ours."""
    samples = [{program: measure(program) for program in ours + peers} for _ in range(rounds)]
    print(name)
    for own in ours:
        for peer in peers:
            ratios = [sample[peer] / sample[own] for sample in samples]
            lower, median, upper = statistics.quantiles(ratios, method="inclusive")
            for program in (own, peer):
                typical = statistics.median(sample[program] for sample in samples)
                print(f"  {program.parent.name + '/' + program.name:<33} {typical:>7.3g}", end="")
            print(f"  {median:.2f} ({lower:.2f}–{upper:.2f})", flush=True)


def main() -> None:
    libtorch, folder = sys.argv[1], Path(sys.argv[2])
    release, debug = folder / "release", folder / "debug"
    build(release, "Release", libtorch, "all")
    build(debug, "Debug", libtorch, "mlp_compiled")

    first = [release / "first_devsel"], [release / "first_libtorch"]
    compare("First program: rebuild, s", rebuild_seconds, *first, 3)
    compare("First program: start-up, s", seconds, *first, 21)
    compare("First program: memory, MB", megabytes, *first, 3)

    ours = [release / "mlp_compiled", release / "mlp_header_only"]
    peers = [release / "mlp_libtorch", release / "mlp_libtorch_precompiled"]
    compare("MLP: rebuild, s", rebuild_seconds, ours, peers, 3)
    others = [debug / "mlp_compiled", release / "mlp_header_only"]
    compare("MLP: run, s", seconds, [release / "mlp_compiled"], others, 11)


if __name__ == "__main__":
    main()
