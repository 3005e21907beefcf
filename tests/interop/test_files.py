import csv
import gzip
import itertools

import numpy as np
import safetensors
import samples
import torch
from bridge import DevselError, call, get
from safetensors.torch import load_file, save_file, save_model


def tied_model():
    model = torch.nn.Sequential(torch.nn.Embedding(3, 2), torch.nn.Linear(2, 3, bias=False))
    model[1].weight = model[0].weight
    return model


class Safetensors(samples.TestCase):
    def test_every_dtype_and_shape_goes_both_ways(self):
        state = {
            f'{dtype} "é" {shape}': samples.random_tensor(dtype, shape)
            for dtype, shape in itertools.product(samples.DTYPES, samples.SHAPES)
        }
        metadata = {"format": "pt", "note": 'two\nlines, "quotes" and 😀', "": ""}
        theirs, ours = self.folder / "theirs", self.folder / "ours"

        save_file(state, theirs, metadata)
        for name, x in state.items():
            self.assert_identical(torch.from_dlpack(get("load_safetensors", theirs, name)), x)
            call("add_to_state", name, x)

        call("save_state", ours, theirs)
        loaded = load_file(ours)
        self.assertEqual(loaded.keys(), state.keys())
        for name, x in state.items():
            self.assert_identical(loaded[name], x)
        with safetensors.safe_open(ours, "pt") as file:
            self.assertEqual(file.metadata(), metadata)

    def test_narrow_integers_widen(self):
        for dtype in ["int16", "uint16", "uint32"]:
            x = samples.random_tensor(dtype, (1_100_000,))  # More than one chunk.
            save_file({"x": x}, self.folder / "x")
            self.assert_identical(
                torch.from_dlpack(get("load_safetensors", self.folder / "x", "x")),
                x.to(torch.int64 if dtype == "uint32" else torch.int32),
            )

    def test_what_torch_save_writes_is_named(self):
        path = self.folder / "model.pt"
        for zipped in [True, False]:
            torch.save({"x": torch.ones(2)}, path, _use_new_zipfile_serialization=zipped)
            self.assertRaisesRegex(
                DevselError, "use load_torch", get, "load_safetensors", path, "x"
            )

    def test_tied_weights_go_both_ways(self):
        model, theirs, ours = tied_model(), self.folder / "theirs", self.folder / "ours"
        save_file({k: v.contiguous().clone() for k, v in model.state_dict().items()}, theirs)
        for name in ["0.weight", "1.weight"]:
            call("add_to_state", name, torch.from_dlpack(get("load_safetensors", theirs, name)))
        call("save_state", ours, theirs)

        other = tied_model()
        other.load_state_dict(load_file(ours))
        self.assert_identical(other[1].weight.detach(), model[0].weight.detach())

        save_model(model, theirs)
        weight = torch.from_dlpack(get("load_safetensors", theirs, "0.weight"))
        self.assert_identical(weight, model[0].weight.detach())


class Npy(samples.TestCase):
    def test_every_version_and_order_is_read(self):
        path = self.folder / "x.npy"
        for dtype, shape in itertools.product(samples.NUMPY_DTYPES, samples.SHAPES):
            x = samples.random_tensor(dtype, shape).numpy()
            x[x != x] = 0  # A NaN stays one, but may lose its payload.
            for version, order, ends in itertools.product([1, 2, 3], "CF", "<>"):
                with self.subTest(dtype=dtype, shape=shape, form=(version, order, ends)):
                    with open(path, "wb") as file:
                        stored = x.astype(x.dtype.newbyteorder(ends), order=order)
                        np.lib.format.write_array(file, stored, (version, 0))
                    self.assert_identical(np.from_dlpack(get("load_npy", path, dtype)), x)

    def test_numpy_reads_what_devsel_saves(self):
        for dtype, shape in itertools.product(samples.NUMPY_DTYPES, samples.SHAPES):
            x = samples.random_tensor(dtype, shape).numpy().T
            call("save_npy", self.folder / "x.npy", x)
            self.assert_identical(np.load(self.folder / "x.npy"), x)

    def test_floats_convert_and_integers_widen(self):
        path = self.folder / "x.npy"
        integers = ["int8", "int16", "int32", "uint8", "uint16", "uint32"]
        for source, target in [
            ("float64", "float32"),
            ("float16", "float64"),
            *((source, "int64") for source in integers),
        ]:
            x = samples.random_tensor(source, (1000,)).numpy()
            with np.errstate(all="ignore"):
                x = x[np.isinf(x.astype(target)) == np.isinf(x)]
                expected = x.astype(target)
            np.save(path, x)
            actual = np.from_dlpack(get("load_npy", path, target))
            np.testing.assert_array_equal(actual, expected, strict=True)

        np.save(path, np.array([2**31]))
        self.assertRaisesRegex(DevselError, "2147483648", get, "load_npy", path, "int32")
        np.save(path, np.array([1e39]))
        self.assertRaisesRegex(DevselError, "float32 cannot", get, "load_npy", path, "float32")


class Csv(samples.TestCase):
    def setUp(self):
        super().setUp()
        self.table = samples.random_tensor("float64", (200, 3)).nan_to_num().numpy()
        self.path = self.folder / "x.csv"

    def check(self):
        self.assert_identical(np.from_dlpack(get("load_csv", self.path)), self.table)

    def test_what_savetxt_writes_is_read_exactly(self):
        for delimiter in " ,;\t":
            for header, mark in itertools.product(["", delimiter.join("abc")], ["", "# "]):
                np.savetxt(self.path, self.table, delimiter=delimiter, header=header, comments=mark)
                self.check()

    def test_gzip_is_read(self):
        with gzip.open(self.path, "wt") as file:
            np.savetxt(file, self.table)
        self.check()

    def test_what_the_csv_module_writes_is_read_exactly(self):
        encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
        for dialect, encoding in itertools.product(csv.list_dialects(), encodings):
            with open(self.path, "w", newline="", encoding=encoding) as file:
                csv.writer(file, dialect).writerows([["a", "µ, m", 'c "d"'], *self.table.tolist()])
            self.check()
