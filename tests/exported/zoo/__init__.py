"""The sets of models to export. Each maps a name to a Case."""

from importlib import import_module

SETS = {
    "zoo": "text perception timm_models nn_sequences nn_images nn_training",
    "held_out": "held_out",
    "published": "published",
    "samples": "samples",
    "ops": "ops.elementwise ops.shapes ops.selections ops.networks ops.control",
    "models": "small_models",
}


def cases_in(name):
    """Imports only that set, since some take long and need libraries that the others do not."""
    modules = [import_module(f".{module}", __name__) for module in SETS[name].split()]
    return {key: case for module in modules for key, case in module.CASES.items()}
