"""What is checked, beyond the dtype and the shape, where a result's values are not determined."""

import torch


def is_anything(result, arguments):
    return True


def is_finite(result, arguments):
    return result.isfinite().all()


def is_within(result, low, high):
    return ((result >= low) & (result < high)).all()


def is_fraction(result, arguments):
    return is_within(result, 0, 1)


def is_uniform(result, arguments):
    return is_within(result, arguments["low"], arguments["high"])


def is_integer(result, arguments):
    low, high = arguments["low"], arguments["high"]
    bounds = (0, low) if arguments["size"] is None else (low, high)
    return is_within(result, *bounds) and (result % 1 == 0).all()


def is_normal(result, arguments):
    distance = (result - arguments.get("mean", 0)).abs()
    return (distance <= 7 * arguments.get("std", 1)).all()


def is_permutation(result, arguments):
    return torch.equal(result.sort().values, torch.arange(arguments["n"]))


def is_coin(result, arguments):
    return ((result == 0) | (result == 1)).all()


def is_choice(result, arguments):
    weights = arguments["input"]
    is_distinct = (result.sort().values.diff() > 0).all()
    return is_within(result, 0, weights.size(-1)) and (arguments["replacement"] or is_distinct)


def is_dropped(result, arguments):
    kept = arguments["input"] / (1 - arguments["p"])
    return ((result == 0) | torch.isclose(result, kept)).all()


def is_resized(result, arguments):
    count = min(result.numel(), arguments["input"].numel())
    return torch.equal(result.flatten()[:count], arguments["input"].flatten()[:count])


CHECKS = {
    "bernoulli": is_coin,
    "empty": is_anything,
    "empty_like": is_anything,
    "empty_strided": is_anything,
    "multinomial": is_choice,
    "normal": is_normal,
    "normal.in_place": is_normal,
    "normal.number_mean": is_normal,
    "rand": is_fraction,
    "rand_like": is_fraction,
    "randint": is_integer,
    "randn": is_normal,
    "randn_like": is_normal,
    "randperm": is_permutation,
    "resize_": is_resized,
    "uniform": is_uniform,
}


def range_check(name, arguments):
    """A test of the result, or None if it must equal PyTorch's."""
    check = CHECKS.get(name)
    if name.startswith("dropout") and arguments["training"] and 0 < arguments["p"] < 1:
        check = is_dropped
    if arguments.get("dropout_p", 0) > 0:
        check = is_finite
    return check and (lambda result: check(result, arguments))
