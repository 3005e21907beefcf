"""report_pytorch.py, with a fake PyTorch that records the settings under which each op runs."""

import contextlib
import io
import json
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

torch = mock.MagicMock(__version__="0.0")
sys.modules.update(
    {"torch": torch, "torch.nn": torch.nn, "torch.utils": torch.utils, "torch.utils.data": torch}
)
sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))

import report_pytorch  # noqa: E402


def series(name):
    seconds = {"median": 0.5, "spread": 0.1, "samples": 5}
    measurements = [{"device": device, "seconds": seconds} for device in ("cpu", "cuda:0")]
    return {"name": name, "points": [{"size": 4, "measurements": measurements}]}


class Twin(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch.object(report_pytorch, "MIN_SECONDS", 0))
        self.seen = []
        self.autocast_to = None

        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = True
        torch.cuda.get_device_name.return_value = "Fake GPU"
        torch.autocast = self.autocast
        torch.nn.functional.conv2d = lambda *_, **__: self.record("forward")
        torch.autograd.grad = lambda *_: self.record("backward")

    @contextlib.contextmanager
    def autocast(self, device_type, dtype):
        self.autocast_to = (device_type, dtype)
        yield
        self.autocast_to = None

    def record(self, op):
        call = (op, torch.backends.cudnn.allow_tf32, self.autocast_to)
        if call not in self.seen:
            self.seen.append(call)

    def run_twin(self, *names, device="cuda:0"):
        hardware = {"devices": ["cpu", "cuda:0"], "cpu": {"model": "Fake CPU", "threads": 2}}
        report = self.folder / "report.json"
        report.write_text(json.dumps({"hardware": hardware, "series": list(map(series, names))}))

        arguments = [
            "twin",
            str(report),
            "--device",
            device,
            "--json",
            str(self.folder / "twin.json"),
        ]
        with mock.patch("sys.argv", arguments), contextlib.redirect_stdout(io.StringIO()) as table:
            report_pytorch.main()
        return table.getvalue()

    def cases(self):
        return json.loads((self.folder / "twin.json").read_text())["cases"]

    def test_a_case_runs_without_tf32_and_at_the_defaults_and_under_autocast(self):
        table = self.run_twin("images: conv2d")
        bfloat16 = ("cuda", torch.bfloat16)
        self.assertEqual(
            self.seen,
            [("forward", False, None), ("forward", True, None), ("forward", True, bfloat16)],
        )
        self.assertFalse(torch.backends.cuda.matmul.allow_tf32)
        self.assertRegex(table, "equal precision +defaults +bfloat16 autocast")

        timings = self.cases()[0]["pytorch"]
        self.assertEqual(list(timings), ["equal_precision", "defaults", "bfloat16_autocast"])
        for timing in timings.values():
            self.assertEqual(timing["ratio"], timing["median"] / 0.5)

    def test_autocast_covers_the_forward_pass_alone(self):
        self.run_twin("images: conv2d and gradients")
        self.assertEqual([op for op, _, autocast in self.seen if autocast], ["forward"])
        self.assertIn(("backward", False, None), self.seen)

    def test_a_transfer_is_timed_once(self):
        self.run_twin("upload, pinned")
        timings = self.cases()[0]["pytorch"]
        self.assertEqual([key for key in timings if timings[key]], ["equal_precision"])

    def test_a_long_case_is_spared_autocast_on_a_cpu_without_bfloat16(self):
        for is_supported in (True, False):
            torch.ops.mkldnn._is_mkldnn_bf16_supported.return_value = is_supported
            table = self.run_twin("add", device="cpu")
            self.assertEqual(bool(self.cases()[0]["pytorch"]["bfloat16_autocast"]), is_supported)
            self.assertEqual("no bfloat16 kernels" in table, not is_supported)

    def test_an_interrupted_run_keeps_the_cases_that_it_finished(self):
        with mock.patch.object(torch.nn.functional, "gelu", side_effect=KeyboardInterrupt):
            self.assertRaises(KeyboardInterrupt, self.run_twin, "add", "gelu")
        self.assertEqual([case["name"] for case in self.cases()], ["add"])


if __name__ == "__main__":
    unittest.main()
