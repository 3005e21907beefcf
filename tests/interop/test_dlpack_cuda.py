"""Needs a GPU, a CUDA build of PyTorch, and the bridge that the GPU bundle holds."""

import ctypes
import unittest

import samples
import torch
from bridge import call, get
from test_dlpack import views


@unittest.skipUnless(torch.cuda.is_available(), "PyTorch has no GPU")
class DLPackOnCuda(samples.TestCase):
    def test_pytorch_shares_every_dtype_and_layout(self):
        for dtype in samples.DTYPES:
            for x in views(samples.random_tensor(dtype, (2, 3, 4)).cuda()):
                with self.subTest(dtype=dtype, strides=x.stride()):
                    y = torch.from_dlpack(get("echo", x))
                    self.assert_identical(y.cpu(), x.cpu())
                    self.assertEqual((y.device, y.data_ptr()), (x.device, x.data_ptr()))

    def test_a_write_by_devsel_reaches_the_owner(self):
        x = torch.zeros(2, 3, device="cuda")
        call("add_one", x[:, 1:])
        self.assertEqual(x.tolist(), [[0, 1, 1], [0, 1, 1]])

    def test_each_library_waits_for_the_stream_of_the_other(self):
        stream = torch.cuda.Stream()
        handle = ctypes.c_void_p(stream.cuda_stream)
        with torch.cuda.stream(stream):
            # The first round loads kernels, which waits for the whole GPU.
            for value in range(0, 40, 10):
                x = torch.full((1000,), -1.0, device="cuda")
                torch.cuda._sleep(200_000_000)
                x.fill_(value)

                capsule = x.__dlpack__(stream=-1, max_version=(1, 0))
                y = torch.from_dlpack(get("plus_one_elsewhere", capsule, handle))
                self.assertEqual(y.tolist(), [value + 1] * 1000)
