"""Random weights under which every branch of a model affects its outputs.

The libraries' own initialisations would hide mistakes: biases and residual scales start at zero,
and matrices are so small that attention is almost uniform.
"""

import torch
from torch import nn

BATCH_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d)
PROJECTIONS = (nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d)


def randomise_parameter(module, name, parameter):
    constant = bool((parameter == parameter.flatten()[0]).all())
    small = parameter.square().mean().sqrt() < 0.05
    is_scale = any(word in name for word in ("weight", "gamma", "gain", "scale", "lambda"))

    if isinstance(module, PROJECTIONS) and name == "weight":
        parameter.normal_(0, parameter[0].numel() ** -0.5)
    elif isinstance(module, BATCH_NORMS) and name == "weight":
        parameter.normal_(1, 0.1)
    elif constant:
        parameter.add_(torch.randn_like(parameter), alpha=0.1)
        if small and is_scale:
            parameter.add_(0.5)
    elif small:
        parameter.normal_(0, 0.15)


@torch.no_grad()
def randomise(model):
    for module in model.modules():
        for name, parameter in module.named_parameters(recurse=False):
            if parameter.requires_grad:
                randomise_parameter(module, name, parameter)

        for name, buffer in module.named_buffers(recurse=False):
            if name == "running_mean":
                buffer.normal_(0, 0.1)
            elif name == "running_var":
                buffer.uniform_(0.7, 1.4)


@torch.no_grad()
def calibrate_batch_norms(model, inputs):
    """Moves running statistics close to a batch's, so that depth keeps the scale."""
    momenta = {norm: norm.momentum for norm in model.modules() if isinstance(norm, BATCH_NORMS)}
    if not momenta:
        return

    for norm in momenta:
        norm.momentum = 0.95

    model.train()
    if isinstance(inputs, dict):
        model(**inputs)
    else:
        model(*inputs)

    for norm, momentum in momenta.items():
        norm.momentum = momentum
