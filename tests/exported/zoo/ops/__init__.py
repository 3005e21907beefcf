"""Models that together call every row of the op tables. They are committed, as fixtures:

python tests/exported/export.py tests/fixtures/exported/ops --set ops --portable
"""

import inspect

import torch
from torch import nn
from torch.utils._pytree import tree_leaves

from ..case import Case

aten = torch.ops.aten


class Calls(nn.Module):
    """Calls a generator of results, on its inputs and then on a tensor for each of its defaults.

    A default that is a shape stands for a random parameter, and any other for a constant.
    """

    def __init__(self, results):
        super().__init__()
        self.results = results
        self.names = []
        for name, parameter in inspect.signature(results).parameters.items():
            if parameter.default is parameter.empty:
                continue
            self.names.append(name)
            if isinstance(parameter.default, tuple):
                self.register_parameter(name, nn.Parameter(torch.randn(parameter.default)))
            else:
                self.register_buffer(name, torch.tensor(parameter.default))

    def forward(self, *inputs):
        held = {name: getattr(self, name) for name in self.names}
        return tree_leaves(list(self.results(*inputs, **held)))


def cases_of(*generators, inputs=lambda batch, length: ()):
    return {
        each.__name__: Case(lambda each=each: Calls(each), inputs, randomised=False)
        for each in generators
    }
