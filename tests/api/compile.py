"""Compiles the manual's C++ blocks and the uses of every public name, as one unit, for syntax only.

usage: compile.py UNIT COMPILER [FLAG...]

A block's includes and structs go outside a function, and its statements inside one. The names
that a block takes from the prose around it are declared in context.hpp.
"""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

# The pages that need something optional, and the macro that says it is there.
NEEDS = {
    "distributed.md": "HAS_MPI",
    "dlpack.md": "HAS_DLPACK",
    "eigen-and-opencv.md": "HAS_EIGEN && HAS_OPENCV",
    "images.md": "HAS_IMAGE",
    "parquet.md": "HAS_PARQUET",
    "simulator.md": "HAS_CUDA",
    "trees.md": "HAS_XGBOOST",
}
FOR_CONTRIBUTORS = {"CONTRIBUTING.md", "simulator.md"}

BLOCK = re.compile(r"^ *```(?:cpp|c\+\+)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)
DEFINITION = re.compile(
    r"^namespace \w+ = .*?;|^(?:template|struct|class|int main)\b.*?^};?$", re.MULTILINE | re.DOTALL
)


def translate(page, first_line, code, namespace):
    def placed(match):
        line = first_line + match.string.count("\n", 0, match.start())
        return f'#line {line} "{page}"\n{match[0]}\n'

    def blanked(match):
        return "\n" * match[0].count("\n")

    includes = "".join(map(placed, INCLUDE.finditer(code)))
    definitions = "".join(map(placed, DEFINITION.finditer(code)))
    statements = DEFINITION.sub(blanked, INCLUDE.sub(blanked, code))
    using = "using namespace contributing;" if page.name in FOR_CONTRIBUTORS else ""
    return (
        f"#if {NEEDS.get(page.name, 1)}\n{includes}namespace {namespace} {{ {using}\n{definitions}"
        f'void statements() {{\n#line {first_line} "{page}"\n{statements}}}\n}}\n#endif\n'
    )


def main():
    blocks = []
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]):
        text = page.read_text(encoding="utf-8")
        for match in BLOCK.finditer(text):
            first_line = text.count("\n", 0, match.start(1)) + 1
            code = textwrap.dedent(match[1])
            blocks.append(translate(page, first_line, code, f"block{len(blocks)}"))
    names = sorted(HERE.glob("names/*.cpp"))
    if not blocks or not names:
        sys.exit("found nothing to compile")

    unit = Path(sys.argv[1])
    includes = [f'#include "{path}"\n' for path in [*names, HERE / "context.hpp"]]
    unit.write_text("".join(includes + blocks), encoding="utf-8")
    print(f"{len(blocks)} blocks, and {len(names)} files of names", flush=True)
    # A block's main() is in a namespace, where it is no longer exempt from returning a value.
    sys.exit(subprocess.run([*sys.argv[2:], "-fsyntax-only", "-Wno-return-type", unit]).returncode)


if __name__ == "__main__":
    main()
