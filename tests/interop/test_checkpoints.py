"""The files of torch.save and np.savez."""

import itertools
import re
import shutil
import zipfile

import numpy as np
import samples
import torch
from bridge import DevselError, call, get

NARROW = {"int16": "int32", "uint16": "int32", "uint32": "int64"}


def every_tensor(dtypes):
    return {
        f"{dtype} é {shape}": samples.random_tensor(dtype, shape)
        for dtype, shape in itertools.product(dtypes, samples.SHAPES)
    }


def small_model():
    return torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.BatchNorm1d(2))


class TorchSave(samples.TestCase):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "model.pt"

    def check(self, path, state, prefix=""):
        for name, x in state.items():
            self.assert_identical(torch.from_dlpack(get("load_torch", path, prefix + name)), x)

    def test_every_dtype_shape_format_and_protocol_is_read(self):
        state = every_tensor(samples.DTYPES)
        state["view"] = torch.rand(4, 5, 6).permute(2, 0, 1)[1:, ::2]
        for zipped, protocol in itertools.product([True, False], [2, 3, 4, 5]):
            with self.subTest(zipped=zipped, protocol=protocol):
                torch.save(
                    state,
                    self.path,
                    _use_new_zipfile_serialization=zipped,
                    pickle_protocol=protocol,
                )
                self.check(self.path, state)

    def test_narrow_integers_widen(self):
        for (dtype, wide), zipped in itertools.product(NARROW.items(), [True, False]):
            x = samples.random_tensor(dtype, (300_000,))
            torch.save({"x": x}, self.path, _use_new_zipfile_serialization=zipped)
            self.check(self.path, {"x": x.to(getattr(torch, wide))})

    def test_a_training_checkpoint_is_read(self):
        model = small_model()
        optimizer = torch.optim.Adam(model.parameters())
        model(torch.rand(4, 3)).square().sum().backward()
        optimizer.step()
        torch.save({"model": model.state_dict(), "adam": optimizer.state_dict()}, self.path)

        self.check(self.path, model.state_dict(), "model.")
        self.check(self.path, optimizer.state_dict()["state"][1], "adam.state.1.")
        self.check(self.path, {"adam.param_groups.0.lr": torch.tensor(1e-3, dtype=torch.float64)})

    def test_a_file_that_was_packed_again_is_read(self):
        state = {"x": torch.rand(300_000)}
        torch.save(state, self.path)
        shutil.unpack_archive(self.path, self.folder / "files", "zip")
        self.check(shutil.make_archive(self.folder / "new", "zip", self.folder / "files"), state)

    def test_the_advice_about_whole_models_works(self):
        model, path, new_path = small_model().eval(), self.path, self.folder / "new"
        for kind, save in [
            ("Sequential", lambda: torch.save(model, path)),
            ("Sequential", lambda: torch.save(model, path, _use_new_zipfile_serialization=False)),
            ("TorchScript", lambda: torch.jit.script(model).save(path)),
            ("TorchScript", lambda: torch.jit.trace(model, torch.rand(2, 3)).save(path)),
        ]:
            save()
            with self.assertRaisesRegex(DevselError, kind) as caught:
                get("load_torch", path, "x")
            code = re.search("`(.*)`", str(caught.exception))[1]
            exec(code, {"torch": torch, "path": path, "new_path": new_path})
            self.check(new_path, model.state_dict())
            new_path.unlink()

    def test_an_exported_program_is_named(self):
        path = self.folder / "model.pt2"
        torch.export.save(torch.export.export(small_model(), (torch.rand(2, 3),)), path)
        for load in ["load_torch", "load_safetensors", "load_npz"]:
            self.assertRaisesRegex(DevselError, "use load_exported", get, load, path, "x")


class Npz(samples.TestCase):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "x.npz"
        self.arrays = {name: x.numpy() for name, x in every_tensor(samples.NUMPY_DTYPES).items()}

    def test_every_dtype_and_order_is_read(self):
        for save, order, ends in itertools.product([np.savez, np.savez_compressed], "CF", "<>"):
            stored = {
                name: x.astype(x.dtype.newbyteorder(ends), order=order)
                for name, x in self.arrays.items()
            }
            save(self.path, **stored)
            for name, x in self.arrays.items():
                self.assert_identical(np.from_dlpack(get("load_npz", self.path, name)), x)

    def test_narrow_integers_widen(self):
        for (dtype, wide), ends in itertools.product(NARROW.items(), "<>"):
            x = samples.random_tensor(dtype, (300_000,)).numpy()
            np.savez_compressed(self.path, x=x.astype(x.dtype.newbyteorder(ends)))
            self.assert_identical(np.from_dlpack(get("load_npz", self.path, "x")), x.astype(wide))

    def test_numpy_reads_what_devsel_saves(self):
        for name, x in self.arrays.items():
            call("add_to_state", name, x.T)
        call("save_npz", self.path)

        with np.load(self.path) as file:
            self.assertEqual(file.files, list(self.arrays))
            for name, x in self.arrays.items():
                self.assert_identical(file[name], x.T)

    def test_python_reads_the_zip64_directory_of_many_arrays(self):
        for i in range(65_537):
            call("add_to_state", str(i), np.array([i]))
        call("save_npz", self.path)

        with zipfile.ZipFile(self.path) as file:
            self.assertIsNone(file.testzip())
        with np.load(self.path) as file:
            self.assertEqual((len(file.files), file["65536"]), (65_537, 65_536))
