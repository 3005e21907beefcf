"""Makes an exported file fit to commit: small, and free of the paths of the machine that made it."""

import re
import zipfile


def make_portable(path):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}

    with zipfile.ZipFile(path, "w") as archive:
        for name, data in entries.items():
            if name.endswith(".json"):
                data = re.sub(rb'(File \\")[^"]*/', rb"\1", data)
            # A ZipInfo has a fixed date.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=9)
