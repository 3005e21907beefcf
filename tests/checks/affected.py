"""Says what ./dev check must do about some changed files.

usage: affected.py (targets | labels | units) FILE...

  targets   the build targets
  labels    an expression for ctest's --label-regex
  units     an expression for the translation units that clang-tidy must read
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from includes import component_graph, component_of, read_headers

# A change below these reaches every test. One within them reaches the components that include it.
UPPER_LAYERS = r"ops/(?!common)[^/]+|nn|optim|data|io|bench|cluster"
MIRRORED_TESTS = r"tests/(core|runtime|backend|autograd|tensor|ops|nn|optim|data|io|bench|cluster)/"
OWN_PROGRAMS = (
    r"examples|benchmarks"
    r"|tests/(api|builds|bundle|distributed|exported|linking|optional_libraries|scenarios|stress)"
    r"|tests/(debugger|training)"
)


@dataclass
class Work:
    targets: set = field(default_factory=set)
    labels: set = field(default_factory=set)
    units: set = field(default_factory=set)

    def test(self, target, *labels):
        self.targets.add(target)
        self.labels.update(labels)


def with_users(component, graph):
    found = {component}
    while more := {user for user, used in graph.items() if user and used & found} - found:
        found |= more
    return found


def is_shared_header(file):
    """Tests and benchmarks borrow the examples' headers."""
    return file.startswith("examples/") and file.endswith(".hpp")


def unit_of_tests(folder):
    return "/" + re.sub(r"\W", "_", folder) + r"\.dir/"


def add_header(work, header, graph):
    component = component_of(header)
    if not re.fullmatch(UPPER_LAYERS, component):
        work.test("all", ".")
        work.units.add(".")
        return

    users = with_users(component, graph)
    if component == "io":
        work.test("tests/optional_libraries/all", "^tests/optional_libraries$")
        work.units.add("/tests/optional_libraries/")
    if component in ("optim", "io"):
        users.add("nn")  # Its tests open the checkpoints of earlier releases.
    if "distributed" in users:
        work.targets.update({"tests/distributed/all", "data_parallel"})
    # CMake's expressions may have no more than nine groups, so these have none.
    labels = (f"^tests/{user}{end}" for user in users for end in "$/")
    work.test("library_tests", "^headers$", *labels)

    if "/cpu/" in header:
        work.test("wide_tests", "^wide$")
    if header.endswith("-inl.hpp"):
        work.targets.add("api_names")
    elif not re.search(r"/(kernel|cpu|cuda)[./]", header):
        work.test("api_names", "^tests/api$")

    name = component.replace("/", "_")
    work.units.update({rf"/devsel_units/{name}[._]", unit_of_tests(f"tests/{component}")})


def work_for(files):
    work = Work()
    graph = component_graph(read_headers())
    for file in files:
        folder = str(Path(file).parent)
        if file.endswith(".md"):
            work.labels.add("^tests/api$")
        elif file.startswith("include/devsel/"):
            add_header(work, file.removeprefix("include/devsel/"), graph)
        elif re.match(MIRRORED_TESTS, file):
            work.test("library_tests", f"^{folder}$")
            work.units.add(unit_of_tests(folder))
        elif (match := re.match(f"({OWN_PROGRAMS})/", file)) and not is_shared_header(file):
            work.test(f"{match[1]}/all", f"^{match[1]}$")
            work.units.add(f"/{match[1]}/")
        else:
            work.test("all", ".")
            if re.search(r"\.[ch]pp$", file):
                work.units.add(".")
    return work


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in ("targets", "labels", "units"):
        sys.exit(__doc__)
    answer = getattr(work_for(sys.argv[2:]), sys.argv[1])
    answer = ["."] if "." in answer else sorted(answer)
    print(*answer, sep=" " if sys.argv[1] == "targets" else "|")


if __name__ == "__main__":
    main()
