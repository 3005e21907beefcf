"""The bundle's `run`, with fake programs."""

import signal
import time
import unittest

from fake_bundle import FakeHost, eventually, is_running, write

THREE_FILES = ["report.svg", "results.tar.gz", "summary.txt"]

# A program and its child that both ignore TERM.
HANGS = 'trap "" TERM; sleep 60 & echo "$$ $!" >"$FAKE_CALLS.pids"; echo "about to hang"; wait'
SAVES_A_CASE = 'echo "one case" >"$json"; echo "<svg/>" >"$svg"; '


class Results(FakeHost):
    def test_every_stage_runs_and_leaves_three_files(self):
        output = self.run_bundle()
        self.assertEqual(self.files(), THREE_FILES)
        self.assertEqual(self.summary(), output)
        self.assertRegex(
            output, r"(?s)Stage tests.*Stage sanitize.*Stage bench.*PASSED on Fake GPU"
        )
        self.assertIn("report_pytorch: not run, as PyTorch is not installed", output)
        self.assertEqual((self.out / "report.svg").read_text(), "<svg>report</svg>\n")
        self.assertIn(b"8603 of 10000", self.archived("classify.txt"))
        self.assertIn(b"cuda:0", self.archived("op_report.json"))
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_a_stage_runs_alone_and_leaves_nothing_of_the_last_run(self):
        write(self.out / "report.svg", "stale")
        self.run_bundle("sanitize")
        self.assertEqual(self.files(), ["results.tar.gz", "summary.txt"])
        self.assertEqual(len(self.calls("shared_memory_tests")), 1)
        self.assertEqual(self.calls("matmul") + self.calls("report"), [])

    def test_an_unknown_stage_is_refused(self):
        self.assertIn("usage: run", self.run_bundle("benches", status=2))

    def test_the_end_of_a_failing_log_is_printed_and_the_run_goes_on(self):
        self.keep_steps(matmul=20, linear=20)
        output = self.run_bundle(status=1, FAKE_matmul="seq -f 'line %g.' 500; exit 3")
        self.assertRegex(output, r"(?s)matmul: FAILED, with status 3.*line 500\..*linear: passed")
        self.assertNotIn("line 1.", output)
        self.assertIn(b"line 1.", self.archived("matmul.txt"))

    def test_a_vast_log_keeps_its_ends_in_an_archive_under_16_mib(self):
        self.keep_steps(linear=20)
        self.run_bundle(FAKE_linear="echo start; head -c 20M /dev/urandom; echo")
        self.assertLess((self.out / "results.tar.gz").stat().st_size, 16 << 20)
        log = self.archived("linear.txt")
        self.assertTrue(log.startswith(b"start") and log.endswith(b"0.7698])\n"))


class Limits(FakeHost):
    def hanging_processes(self):
        pids = self.folder / "calls.pids"
        eventually(lambda: pids.exists() and pids.read_text().endswith("\n"))
        return pids.read_text().split()

    def test_a_plan_that_could_take_ten_minutes_is_refused(self):
        self.keep_steps(report=270, op_report=270)
        self.assertRegex(self.run_bundle(status=2), "the stage bench could take 6.. s")
        self.assertEqual(self.calls("device_info"), [])

    def test_a_step_that_ignores_its_limit_is_killed_with_its_children(self):
        self.keep_steps(report=2, op_report=20)
        started = time.monotonic()
        output = self.run_bundle(status=1, FAKE_report=SAVES_A_CASE + HANGS)
        self.assertLess(time.monotonic() - started, 40)
        self.assertRegex(output, r"(?s)killed at its limit of 2 s.*to hang.*op_report: passed")
        self.assertEqual(self.archived("report.json"), b"one case\n")
        eventually(lambda: not any(map(is_running, self.hanging_processes())), seconds=5)

    def test_a_child_does_not_outlive_its_step(self):
        self.keep_steps(linear=20)
        self.run_bundle(FAKE_linear='sleep 60 & echo $! >"$FAKE_CALLS.pids"')
        eventually(lambda: not any(map(is_running, self.hanging_processes())), seconds=5)

    def test_term_ends_the_step_and_leaves_the_three_files(self):
        self.keep_steps(report=100)
        process = self.start(FAKE_report=SAVES_A_CASE + HANGS)
        pids = self.hanging_processes()
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(timeout=20), 128 + signal.SIGTERM)
        self.assertEqual(self.files(), THREE_FILES)
        self.assertIn("report: FAILED, stopped by SIGTERM", self.summary())
        self.assertEqual(self.archived("report.json"), b"one case\n")
        eventually(lambda: not any(map(is_running, pids)), seconds=5)

    def test_the_files_are_kept_up_to_date_while_a_step_hangs(self):
        self.keep_steps(linear=20, report=100)
        self.start(FAKE_report=SAVES_A_CASE + HANGS)
        eventually((self.out / "report.svg").exists)
        self.assertRegex(self.summary(), r"(?s)linear: passed.*UNFINISHED: .* during report")
        self.assertEqual(self.archived("report.json"), b"one case\n")


class Hosts(FakeHost):
    def test_a_missing_cublas_fails_the_run(self):
        self.keep_steps(linear=20)
        output = self.run_bundle(status=1, LD_LIBRARY_PATH="")
        self.assertRegex(output, r"(?s)cublas: FAILED.*cuBLAS could not be loaded.*linear: passed")

    def test_cublas_is_found_beside_pytorch_without_importing_it(self):
        self.keep_steps(linear=20)
        self.install_pytorch(cuda="13.0")
        for wheel in ("cu13", "cublas"):
            library = write(self.folder / f"site-packages/nvidia/{wheel}/lib/libcublas.so.13")
            output = self.run_bundle(LD_LIBRARY_PATH="")
            self.assertIn(f"cuBLAS  {library}", output)
            self.assertIn("has a build with CUDA", output)
            self.assertIn(str(library.parent), self.calls("linear")[-1])
            library.unlink()

    def test_a_cublas_that_devsel_finds_is_kept(self):
        self.keep_steps(linear=20)
        write(self.folder / "site-packages/nvidia/cu13/lib/libcublas.so.13")
        self.run_bundle()
        self.assertNotIn("site-packages", self.calls("linear")[0])

    def test_with_no_gpu_the_run_fails_but_the_main_job_runs_on_the_cpu(self):
        output = self.run_bundle(status=1, FAKE_GIB="0")
        self.assertRegex(output, r"(?s)GPU: FAILED.*no driver.*FAILED on the CPU alone.* 1 failed")
        for step in ("matmul", "linear", "classify", "train_mlp", "train_cnn", "report"):
            self.assertIn(f"\n{step}: passed", output)
        self.assertIn("--device cpu", self.calls("train")[0])
        self.assertIn("racecheck: not run, as there is no GPU", output)

    def test_huge_tensors_go_to_the_gpu_as_far_as_its_memory_allows(self):
        self.keep_steps(huge=20, vast=20)
        self.assertIn("vast: not run, as it takes a GPU with", self.run_bundle(FAKE_GIB="23.6"))
        self.run_bundle()
        calls = [call.split(" | ")[:2] for call in self.calls("stress_tests")]
        tags = ("huge", "huge", "vast")
        self.assertEqual(calls, [[f"stress_tests [{tag}]", "cuda:0"] for tag in tags])

    def test_racecheck_runs_with_cublas_hidden(self):
        self.keep_steps(racecheck=20)
        self.run_bundle(FAKE_shared_memory_tests='wc -c "${LD_LIBRARY_PATH%%:*}/libcublas.so.13"')
        self.assertRegex(self.archived("racecheck.txt"), rb"^0 /.*libcublas")

    def test_the_twin_takes_the_cpu_where_pytorch_has_no_cuda(self):
        self.keep_steps(report=20, report_pytorch=20)
        twin = "import json, sys; json.dump({'device': sys.argv[3]}, open(sys.argv[5], 'w'))"
        write(self.bundle / "scripts/report_pytorch.py", twin)
        for cuda, device in (("13.0", b"cuda:0"), (None, b"cpu")):
            self.install_pytorch(cuda)
            self.assertEqual("compared on the CPU" in self.run_bundle(), cuda is None)
            self.assertIn(device, self.archived("report_pytorch.json"))

    def test_the_simulator_gets_small_sizes_and_is_named(self):
        self.keep_steps(report=20)
        write(self.bundle / "simulator/run", '#!/bin/sh\nshift\nexec "$@"\n', executable=True)
        self.assertIn("PASSED on the CUDA simulator, not on a GPU", self.run_bundle())
        self.assertIn("--smoke", self.calls("report")[0])


class Checks(FakeHost):
    def test_a_wrong_result_fails_though_its_program_succeeds(self):
        for step, fault, reason in (
            ("linear", {"FAKE_linear": "device=cpu"}, "Using device: cuda:0"),
            ("classify", {"FAKE_classify": "right=8602"}, "PyTorch's count"),
            ("classify", {"FAKE_classify": "difference=2.0e-04"}, "more than 1e-4"),
            ("classify", {"FAKE_classify": "difference=nan"}, "more than 1e-4"),
            ("train_mlp", {"FAKE_train": "percent=9.99"}, "accuracy is below"),
            ("train_cnn", {"FAKE_train": "dataset=made-up"}, "with Fashion-MNIST"),
            ("stress", {"FAKE_stress_tests": "echo No tests ran; exit"}, "All tests passed"),
            ("racecheck", {"FAKE_HAZARDS": "10"}, "a clean summary"),
            ("report", {"FAKE_report": "device=cpu"}, "no figures for cuda:0"),
        ):
            with self.subTest(step=step, fault=fault):
                write(self.bundle / "plan.txt", (self.made / "bundle/plan.txt").read_text())
                self.keep_steps(**{step: 20})
                self.assertRegex(self.run_bundle(status=1, **fault), f"{step}: FAILED.*{reason}")


if __name__ == "__main__":
    unittest.main()
