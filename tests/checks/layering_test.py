"""The library keeps its layers, and each way of breaking them is noticed."""

import unittest

from includes import read_headers
from layering import faults

HEADERS = read_headers()


class Layering(unittest.TestCase):
    def test_the_library_keeps_the_rules(self):
        self.assertEqual(faults(HEADERS), [])

    def test_a_forbidden_include_is_noticed(self):
        for header, included, fault in [
            ("core/shape.hpp", "runtime/gpu.hpp", "not on a lower row"),
            ("optim/sgd.hpp", "nn/init.hpp", "not on a lower row"),
            ("ops/scan/cpu.hpp", "tensor/tensor.hpp", "cpu side must not know"),
            ("ops/scan/cuda.cuh", "ops/scan/cpu.hpp", "cuda side must not know"),
            ("ops/scan/kernel.hpp", "ops/sort/kernel.hpp", "kernel side must not know"),
            ("ops/sort/sort.hpp", "ops/scan/scan-inl.hpp", "only its own header"),
            ("core/config.hpp", "core/error.hpp", "include cycle"),
            ("ops/random/dropout.hpp", "ops/sort/sort.hpp", "include cycle"),
        ]:
            with self.subTest(header=header, included=included):
                text = f"{HEADERS[header]}#include <devsel/{included}>\n"
                self.assertIn(fault, "\n".join(faults(HEADERS | {header: text})))

    def test_a_misplaced_file_or_singleton_is_noticed(self):
        self.assertIn("no row", faults(HEADERS | {"utilities/misc.hpp": ""})[0])
        self.assertIn("singleton", faults(HEADERS | {"core/count-inl.hpp": "DEVSEL_SINGLETON"})[0])
        self.assertIn("would not link", faults(HEADERS | {"core/count-inl.hpp": ""})[0])
        self.assertIn("only platform/", faults(HEADERS | {"io/a.hpp": "#include <unistd.h>"})[0])


if __name__ == "__main__":
    unittest.main()
