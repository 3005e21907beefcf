"""A decorator that turns a function into the `forward` of a model to export."""

import copy
import dataclasses

import torch

CASES = []


def module_with(forward, members):
    # Export records the stack from the first function of this name.
    forward.__code__ = forward.__code__.replace(co_name="forward")
    model = type("Model", (torch.nn.Module,), {"forward": forward})()
    for name, member in members.items():
        setattr(model, name, member)
    return model


@dataclasses.dataclass
class Case:
    name: str
    model: torch.nn.Module
    args: tuple
    kwargs: dict
    dynamic: object
    decomposed: bool
    strict: bool

    def export(self):
        args = copy.deepcopy(self.args)
        return torch.export.export(
            self.model, args, self.kwargs, dynamic_shapes=self.dynamic, strict=self.strict
        )


def case(
    *args, kwargs=None, dynamic=None, decomposed=False, training=False, strict=False, **members
):
    """With `decomposed`, the model is also saved after run_decompositions(), as NAME_core."""

    def add(forward):
        model = module_with(forward, members).train(training)
        CASES.append(Case(forward.__name__, model, args, kwargs, dynamic, decomposed, strict))

    return add


def counting(*shape):
    return torch.arange(float(torch.Size(shape).numel())).reshape(shape).clone()


def parameter(values, requires_grad=True):
    return torch.nn.Parameter(torch.tensor(values), requires_grad)
