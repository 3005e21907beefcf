"""make.sh, with fake programs."""

import os
import tempfile
import unittest
from pathlib import Path

from fake_bundle import make_bundle


class Size(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_what_the_programs_share_is_stored_once(self):
        backend = os.urandom(1 << 20)
        programs = [self.folder / f"program_{index}" for index in range(4)]
        for program in programs:
            program.write_bytes(program.name.encode() + backend)

        make_bundle(self.folder, programs).check_returncode()
        size = (self.folder / "bundle/programs.tar.xz").stat().st_size
        self.assertTrue(len(backend) < size < 1.2 * len(backend), size)

    def test_a_bundle_of_50_mb_is_refused_and_not_left_behind(self):
        make_bundle(self.folder).check_returncode()
        library = self.folder / "liblarge.so.1"
        library.touch()
        os.truncate(library, 50_000_000)

        outcome = make_bundle(self.folder, options=["--simulator", self.folder])
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("must stay under 50 MB", outcome.stderr)
        self.assertFalse((self.folder / "bundle").exists())


if __name__ == "__main__":
    unittest.main()
