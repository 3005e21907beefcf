"""The rules of docs/architecture.md about which header may include which."""

import re
from graphlib import CycleError, TopologicalSorter

from includes import component_graph, component_of, includes_of

FAMILIES = "ops/.+"
ROWS = [
    "core",
    "platform",
    "runtime|backend/common",
    "backend/cpu|backend/cuda",
    "tensor/untyped",
    "autograd",
    "tensor",
    "ops/common",
    FAMILIES,
    "nn|optim|data",
    "io|bench|cluster|distributed",
    "graph|image|trees|views",
    "freeze",
    "",
]

SYSTEM_HEADER = r"#include <(sys/\w+|dlfcn|fcntl|iconv|io|pthread|sched|unistd|windows)\.h>"

# What each side of a kernel may include, besides its own family's files of the sides named.
SIDES = {
    "kernel": ({"kernel"}, {"core", "backend/common"}),
    "cpu": ({"kernel", "cpu"}, {"core", "platform", "backend/common", "backend/cpu"}),
    "cuda": ({"kernel", "cuda"}, {"core", "runtime", "backend/common", "backend/cuda"}),
}


def row_of(header):
    rows = (row for row, names in enumerate(ROWS) if re.fullmatch(names, component_of(header)))
    return next(rows, None)


def side_of(header):
    match = re.search(r"/(kernel|cpu|cuda)[./]", header)
    return match[1] if match and not header.startswith("backend/") else None


def declaration_of(header):
    return header.replace("-inl.hpp", ".hpp")


def faults_of_include(header, included):
    is_own = component_of(included) == component_of(header)
    row, included_row = row_of(header), row_of(included)
    between_families = row == included_row == ROWS.index(FAMILIES)
    if not (is_own or between_families or included_row < row):
        yield f"{header} includes {included}, which is not on a lower row"

    if included.endswith("-inl.hpp") and declaration_of(included) != header:
        yield f"{header} includes {included}, which only its own header may do"

    if side := side_of(header):
        sides, components = SIDES[side]
        if not (side_of(included) in sides if is_own else component_of(included) in components):
            yield f"{header} includes {included}, which a kernel's {side} side must not know"


def faults_of_text(header, text):
    if re.search(r'[Ss]imulat|#include "', text):
        yield f"{header} mentions the test equipment, or includes by a relative path"
    if not header.startswith("platform/") and re.search(SYSTEM_HEADER, text):
        yield f"{header} calls the operating system, which only platform/ may do"
    if header.endswith("-inl.hpp") and "DEVSEL_SINGLETON" in text:
        yield f"{header} holds a singleton, which header-only and compiled code would not share"


def cycles_of(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        yield "there is an include cycle: " + ", ".join(error.args[1])


def definitions_left_out(headers):
    """With DEVSEL_IMPLEMENTATION, device.hpp must hold all of the compiled library."""
    reached, waiting = set(), {"device.hpp"}
    while waiting:
        reached.add(header := waiting.pop())
        waiting |= set(includes_of(headers[header])) - reached
    for header in headers.keys() - reached:
        if header.endswith("-inl.hpp"):
            yield f"{header} is not reached from device.hpp, so a build by hand would not link"


def faults(headers):
    if homeless := [header for header in headers if row_of(header) is None]:
        return [f"{header} is in a folder that has no row" for header in homeless]

    found = []
    graph = {}
    for header, text in headers.items():
        found += faults_of_text(header, text)
        for included in includes_of(text):
            found += faults_of_include(header, included)
        # A header and its definitions include each other, and so count as one.
        node = declaration_of(header)
        graph.setdefault(node, set()).update(set(map(declaration_of, includes_of(text))) - {node})

    families = {
        component: included
        for component, included in component_graph(headers).items()
        if component.startswith("ops/")
    }
    return [*found, *cycles_of(graph), *cycles_of(families), *definitions_left_out(headers)]
