"""report_test.py REPORT: the report saves each case as it finishes."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from fake_bundle import eventually

REPORT = [sys.argv.pop(1), "--device", "cpu", "--only", "matmul"]


class Saving(unittest.TestCase):
    def test_a_killed_report_keeps_whole_files_with_the_cases_that_it_finished(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        figures, chart = folder / "report.json", folder / "report.svg"

        def sizes():
            series = json.loads(figures.read_text())["series"] if figures.exists() else []
            return [point["size"] for each in series for point in each["points"]]

        with subprocess.Popen([*REPORT, "--json", figures, "--svg", chart]) as report:
            try:
                eventually(lambda: len(sizes()) >= 2)
            finally:
                report.kill()

        self.assertEqual(sizes()[:2], [16, 32])
        self.assertNotIn(4096, sizes())
        self.assertIn("matmul", "".join(ElementTree.parse(chart).getroot().itertext()))

    def test_a_pipe_is_written_once(self):
        output = subprocess.check_output([*REPORT, "--smoke", "--json", "/dev/stdout"], text=True)
        self.assertEqual(output.count('"hardware"'), 1)


if __name__ == "__main__":
    unittest.main()
