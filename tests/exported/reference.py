"""Records one call of an eager module, under these keys:

input.I      The graph's user inputs, in order.
output.I     Its flattened tensor outputs, in order.
seed.I       A random tensor with the shape of each output that has a gradient.
grad.NAME    The gradient of the sum over I of sum(output.I * seed.I), for each parameter that
             gets one. A tied parameter appears once, under its first name in the state dict.
buffer.NAME  The new value of each buffer that the call changed.
"""

import torch
from torch.utils._pytree import tree_leaves


def tensors_in(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def snapshot(tensor):
    return tensor.detach().clone(memory_format=torch.contiguous_format)


def seeds_and_gradients(model, outputs):
    seeds = {i: torch.randn_like(y) for i, y in enumerate(outputs) if y.requires_grad}
    if not seeds:
        return {}
    sum((outputs[i] * seed).sum() for i, seed in seeds.items()).backward()

    record = {f"seed.{i}": snapshot(seed) for i, seed in seeds.items()}
    for name, parameter in model.named_parameters():
        if parameter.grad is not None:
            record[f"grad.{name}"] = snapshot(parameter.grad)
    return record


def run_eagerly(model, args, kwargs, gradients):
    record = {f"input.{i}": snapshot(x) for i, x in enumerate(tensors_in((args, kwargs)))}
    buffers_before = {name: snapshot(buffer) for name, buffer in model.named_buffers()}

    with torch.set_grad_enabled(gradients):
        outputs = tensors_in(model(*args, **kwargs))
    record |= {f"output.{i}": snapshot(y) for i, y in enumerate(outputs)}

    for name, buffer in model.named_buffers():
        if name in buffers_before and not torch.equal(buffer, buffers_before[name]):
            record[f"buffer.{name}"] = snapshot(buffer)

    if gradients:
        record |= seeds_and_gradients(model, outputs)
    return record
