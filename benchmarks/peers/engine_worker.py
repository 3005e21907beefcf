"""An inference engine's side of frozen.cpp; worker.hpp describes what it reads and prints.

    engine_worker.py onnxruntime|openvino THREADS FOLDER [MODEL]

It tries each form of a model that the engine can read, in float32, and keeps the fastest whose
result is PyTorch's. With MODEL, it prints the seconds from before the engine's import to its first
result, and the megabytes by which that raised the peak memory.
"""

import contextlib
import importlib
import re
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

Run = Callable[[], Any]  # Gives the first output.
ENGINE, THREADS, FOLDER = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])


def onnxruntime_run(model: Path | bytes, inputs: list[Any]) -> Run:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    for described, values in zip(session.get_inputs(), inputs, strict=True):
        binding.bind_cpu_input(described.name, values)
    outputs = session.run(
        None, {x.name: y for x, y in zip(session.get_inputs(), inputs, strict=True)}
    )
    for described, values in zip(session.get_outputs(), outputs, strict=True):
        place = onnxruntime.OrtValue.ortvalue_from_numpy(values)
        binding.bind_ortvalue_output(described.name, place)

    def run() -> Any:
        session.run_with_iobinding(binding)
        return outputs[0]

    return run


def fused_for_transformers(path: Path) -> bytes:
    from onnxruntime.transformers.optimizer import optimize_model

    kind = {"vit": "vit", "whisper": "bart"}.get(path.name.split(".")[0], "bert")
    return bytes(optimize_model(str(path), kind, opt_level=0).model.SerializeToString())


def openvino_run(model: Any, inputs: list[Any]) -> Run:
    import openvino

    settings = {
        "INFERENCE_PRECISION_HINT": "f32",
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": THREADS,
        "ENABLE_HYPER_THREADING": True,
    }
    request = openvino.Core().compile_model(model, "CPU", settings).create_infer_request()
    request.infer(inputs)
    return lambda: request.infer(share_outputs=True)[0]


def converted_from_pytorch(name: str) -> Any:
    import openvino
    import torch

    return openvino.convert_model(torch.export.load(FOLDER / f"{name}.pt2"))


def forms_of(name: str) -> Iterator[Callable[[], Any]]:
    files = sorted(FOLDER.glob(f"{name}.*.onnx"))
    yield from (partial(Path, file) for file in files)
    if len(files) > 1 and ENGINE == "onnxruntime":
        yield partial(fused_for_transformers, files[0])
    elif len(files) > 1:
        yield partial(converted_from_pytorch, name)


def stored(name: str) -> tuple[list[Any], Any]:
    arrays = dict(np.load(FOLDER / f"{name}.npz"))
    expected = arrays.pop("expected")
    return list(arrays.values()), expected


prepare = onnxruntime_run if ENGINE == "onnxruntime" else openvino_run


@cache
def fastest(name: str) -> Run:
    inputs, expected = stored(name)
    runs = []
    for make in forms_of(name):
        try:
            run = prepare(make(), inputs)
        except Exception as error:
            print(f"{ENGINE} cannot run a form of {name}: {str(error)[:200]!r}", file=sys.stderr)
            continue
        if abs(run() - expected).max() <= 1e-3 * abs(expected).max():
            runs.append(run)

    # In turns, as the machine's speed drifts.
    times = [[timeit.timeit(run, number=1) for run in runs] for _ in range(5)]
    return runs[int(np.min(times, axis=0).argmin())]


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def measure_first_result(name: str) -> None:
    inputs, _ = stored(name)
    before, start = peak_megabytes(), time.perf_counter()
    prepare(FOLDER / f"{name}.18.onnx", inputs)
    print(time.perf_counter() - start, peak_megabytes() - before)


def main() -> None:
    if len(sys.argv) > 4:
        return measure_first_result(sys.argv[4])

    print(ENGINE, importlib.import_module(ENGINE).__version__.split("-")[0], flush=True)
    for line in sys.stdin:
        calls, name = int(line.split()[0]), line.split()[-1]
        with contextlib.redirect_stdout(sys.stderr):
            run = fastest(name)
        timeit.timeit(run, number=calls // 2)
        print(timeit.timeit(run, number=calls) / calls, flush=True)


if __name__ == "__main__":
    main()
