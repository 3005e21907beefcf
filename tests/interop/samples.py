"""Random tensors, and a comparison that sees every bit."""

import pathlib
import tempfile
import unittest

import numpy as np
import torch

NUMPY_DTYPES = ["float32", "float64", "int32", "int64", "uint8", "int8", "bool", "float16"]
DTYPES = [*NUMPY_DTYPES, "bfloat16"]
SHAPES = [(), (0,), (5,), (2, 0, 3), (3, 4), (2, 3, 4), (1, 2) * 4]


def random_tensor(dtype, shape):
    """Any bit patterns, so with NaNs, subnormals and the extreme integers."""
    dtype = getattr(torch, dtype)
    count = int(np.prod(shape))
    data = torch.randint(2 if dtype == torch.bool else 256, (8 * (count + 1),), dtype=torch.uint8)
    return data.view(dtype)[:count].clone().reshape(shape)


def bytes_of(x):
    if isinstance(x, np.ndarray):
        return x.tobytes()
    flat = torch.empty(x.numel(), dtype=x.dtype).copy_(x.flatten())
    return flat.view(torch.uint8).numpy().tobytes()


class TestCase(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_identical(self, actual, expected):
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        self.assertEqual(bytes_of(actual), bytes_of(expected))
