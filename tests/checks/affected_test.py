"""./dev check neither misses a test that a change can break, nor runs them all for a small one."""

import re
import unittest

from affected import work_for


def runs(file, label):
    return any(re.search(pattern, label) for pattern in work_for([file]).labels)


class Affected(unittest.TestCase):
    def test_a_family_reaches_its_own_tests_and_those_of_its_users(self):
        changed = "include/devsel/ops/softmax/cpu.hpp"
        for label in ("tests/ops/softmax", "tests/ops/attention", "tests/nn", "headers"):
            self.assertTrue(runs(changed, label), label)
        for label in ("tests/ops/sort", "tests/io", "tests/api", "examples"):
            self.assertFalse(runs(changed, label), label)

    def test_a_family_reaches_the_tests_of_its_cpu_kernels(self):
        self.assertTrue(runs("include/devsel/ops/pooling/cpu.hpp", "tests/ops/pooling/cpu"))

    def test_each_program_that_is_run_is_also_built(self):
        for header, label, target in [
            ("nn/layers/linear.hpp", "tests/distributed", "tests/distributed/all"),
            ("ops/convolution/cpu/direct.hpp", "wide", "wide_tests"),
        ]:
            self.assertTrue(runs(f"include/devsel/{header}", label), label)
            self.assertIn(target, work_for([f"include/devsel/{header}"]).targets)

    def test_a_stored_format_reaches_the_test_of_earlier_checkpoints(self):
        self.assertTrue(runs("include/devsel/optim/adam-inl.hpp", "tests/nn"))

    def test_ctest_can_read_the_labels_of_a_family_with_many_users(self):
        labels = work_for(["include/devsel/ops/arithmetic/kernel.hpp"]).labels
        self.assertGreater(len(labels), 9)
        self.assertNotIn("(", "".join(labels))

    def test_a_declaration_or_a_page_reaches_the_test_of_the_manual(self):
        self.assertTrue(runs("include/devsel/ops/scan/scan.hpp", "tests/api"))
        self.assertTrue(runs("docs/tensors.md", "tests/api"))

    def test_a_test_file_reaches_its_folder_alone(self):
        work = work_for(["tests/ops/scan/reference.txt"])
        self.assertEqual((work.targets, work.labels), ({"library_tests"}, {"^tests/ops/scan$"}))

    def test_a_lower_layer_or_an_unknown_file_reaches_everything(self):
        for file in (
            "include/devsel/core/shape.hpp",
            "cmake/Units.cmake",
            "examples/stopwatch.hpp",
        ):
            self.assertEqual(work_for([file]).targets, {"all"}, file)
            self.assertTrue(runs(file, "simulator"), file)


if __name__ == "__main__":
    unittest.main()
