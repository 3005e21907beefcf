"""Which of the library's headers include which."""

import re
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "include/devsel"


def read_headers():
    """Each header's text, by its path under include/devsel."""
    paths = sorted(path for path in LIBRARY.rglob("*") if path.is_file())
    return {str(path.relative_to(LIBRARY)): path.read_text(encoding="utf-8") for path in paths}


def includes_of(text):
    return re.findall(r"^#include <devsel/([^>]+)>", text, re.MULTILINE)


def component_of(header):
    """The folder that a header counts under. It is empty for a public header."""
    return re.match(r"(?:(?:ops|backend)/[^/]+|tensor/untyped|[^/]+)(?=/)|", header)[0]


def component_graph(headers):
    """Maps each component to the others that it includes."""
    graph = {}
    for header, text in headers.items():
        component = component_of(header)
        included = set(map(component_of, includes_of(text))) - {component}
        graph.setdefault(component, set()).update(included)
    return graph
