"""Runs one sample in both libraries, and compares what they give."""

from dataclasses import dataclass, field

import torch
from bridge import Call, DevselError, Skipped
from random_ops import range_check
from samples import has_repeats
from torch.utils._pytree import tree_leaves, tree_map_only

TOLERANCES = {torch.float64: 1e-10, torch.float32: 1e-5}


@dataclass
class Mismatch:
    """One way in which devsel's answer to a sample is not PyTorch's."""

    part: str  # Such as "result 0", "gradient 1", "argument 2" or "error".
    detail: str
    got: torch.Tensor = None
    expected: torch.Tensor = None
    wrong: torch.Tensor = None  # Which elements differ, if the dtype and the shape do not.
    arguments: dict = field(default_factory=dict)
    results: list = field(default_factory=list)  # PyTorch's.


def tensors_in(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def copy_of(x, requires_grad):
    """A leaf with the same layout, in memory of its own."""
    if x.layout != torch.strided:
        raise Skipped("sparse tensors")
    if requires_grad and has_repeats(x):
        return x.detach().contiguous().requires_grad_()  # devsel takes no such leaf.

    storage = x.untyped_storage().clone()
    copy = torch.empty(0, dtype=x.dtype).set_(storage, x.storage_offset(), x.shape, x.stride())
    return copy.requires_grad_(requires_grad)


@dataclass
class Reference:
    """PyTorch's answer."""

    arguments: dict
    results: list
    seeds: list
    gradients: list

    def has_gradients(self):
        return any(seed is not None for seed in self.seeds)


def as_tensor(result):
    if isinstance(result, torch.Tensor):
        return result
    return torch.tensor(result, dtype=torch.float64 if isinstance(result, float) else None)


def run_pytorch(op, row, args, kwargs):
    results = [as_tensor(result) for result in tree_leaves(op.function(*args, **kwargs))]
    if row.name == "item":
        results = [results[0].to(row.dtype)]

    arguments = row.bind(args, kwargs)
    leaves = [x for x in tensors_in(arguments) if x.requires_grad]
    seeds = [torch.randn(y.shape, dtype=y.dtype) if y.requires_grad else None for y in results]
    for result, seed in zip(results, seeds):
        if seed is not None:
            result.backward(seed, retain_graph=True)
    return Reference(arguments, results, seeds, [x.grad for x in leaves])


def prepare(op, row, sample):
    """Returns PyTorch's answer, or None for an error, and a copy of the arguments for devsel."""
    given = ((sample.input, *sample.args), sample.kwargs)

    def copies(leaves):
        def copy(x):
            return copy_of(x, requires_grad=any(x is leaf for leaf in leaves))

        return tree_map_only(torch.Tensor, copy, given)

    def answer(leaves):
        try:
            return run_pytorch(op, row, *copies(leaves))
        except RuntimeError:
            return None

    leaves = []
    if row.dtype == torch.float64 and op.is_differentiable:
        leaves = [x for x in tensors_in(given) if x.dtype == torch.float64]

    reference = answer(leaves)
    if reference is None and leaves:
        # Some inputs have no gradient, such as running statistics.
        leaves = [x for x in leaves if answer([x])]
        reference = answer(leaves)
    return reference, row.bind(*copies(leaves))


def compare_tensors(part, got, expected, is_elementwise, check_range=None):
    got, expected = got.detach(), expected.detach()
    if (got.dtype, got.shape) != (expected.dtype, expected.shape):
        kinds = [f"{x.dtype} {list(x.shape)}" for x in (got, expected)]
        return Mismatch(part, "{}, not {}".format(*kinds), got, expected)
    if check_range:
        return None if check_range(got) else Mismatch(part, "is out of range", got, expected)
    if torch.equal(got, expected):
        return None

    # The rounding error of a sum follows the size of its terms, and not that of the result.
    tolerance = TOLERANCES.get(got.dtype, 0)
    scale = 1
    if tolerance and not is_elementwise:
        scale = max(1, expected.nan_to_num(0, 0, 0).abs().max().item())

    wrong = got != expected
    if got.is_floating_point():
        wrong = ~torch.isclose(got, expected, tolerance, tolerance * scale, equal_nan=True)
    if not wrong.any():
        return None

    first = f"{got[wrong][0].item()}, not {expected[wrong][0].item()}"
    detail = f"{first}, at {wrong.nonzero()[0].tolist()} ({wrong.sum()} of {wrong.numel()} differ)"
    return Mismatch(part, detail, got, expected, wrong)


def mismatches_of(op, row, arguments, reference):
    call = Call(row, arguments)
    if len(call.results) != len(reference.results):
        yield Mismatch("results", f"{len(call.results)}, not {len(reference.results)}")
        return

    check_range = range_check(row.name, arguments)
    for i, pair in enumerate(zip(call.results, reference.results)):
        yield compare_tensors(f"result {i}", *pair, op.is_elementwise, check_range)
    if check_range:
        reference.seeds.clear()  # The gradients depend on the draw too.
        return

    # This checks in-place updates, and that nothing else was written.
    for i, pair in enumerate(zip(tensors_in(arguments), tensors_in(reference.arguments))):
        yield compare_tensors(f"argument {i}", *pair, op.is_elementwise)

    if reference.has_gradients():
        leaves = [x for x in tensors_in(arguments) if x.requires_grad]
        gradients = zip(leaves, call.gradients(reference.seeds), reference.gradients, strict=True)
        for i, (leaf, *pair) in enumerate(gradients):
            pair = [torch.zeros_like(leaf) if x is None else x for x in pair]
            yield compare_tensors(f"gradient {i}", *pair, op.is_elementwise)


def compare_refusal(row, arguments):
    try:
        Call(row, arguments)
    except DevselError:
        raise Skipped("an error in both libraries") from None
    return [Mismatch("no error", "PyTorch refuses the sample", arguments=arguments)]


def compare(op, row, sample):
    """Returns the sample's mismatches, and whether it has gradients. It may raise Skipped."""
    reference, arguments = prepare(op, row, sample)
    if reference is None:
        return compare_refusal(row, arguments), False

    found = []
    try:
        for mismatch in mismatches_of(op, row, arguments, reference):
            found += [mismatch] if mismatch else []
    except DevselError as error:
        found.append(Mismatch("error", str(error)))

    for mismatch in found:
        mismatch.arguments = row.bind((sample.input, *sample.args), sample.kwargs)
        mismatch.results = reference.results
    return found, reference.has_gradients()
