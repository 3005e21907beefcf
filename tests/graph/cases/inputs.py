"""What a model takes and gives."""

import collections
import dataclasses

import torch
from torch.export import Dim

from .case import case, counting

AUTO = {0: Dim.AUTO}
DTYPES = "float32 float64 float16 bfloat16 int32 int64 uint8 int8 bool".split()
Pair = collections.namedtuple("Pair", "low high")
torch.utils._pytree._register_namedtuple(Pair, serialized_type_name="cases.Pair")


@dataclasses.dataclass
class Result:
    loss: torch.Tensor | None
    logits: torch.Tensor


torch.export.register_dataclass(Result, serialized_type_name="cases.Result")


@case(*(counting(2).to(getattr(torch, name)) for name in DTYPES))
def dtypes(self, *tensors):
    return [x.unsqueeze(0) for x in tensors], sum(x.double() for x in tensors)


def filled(value):
    return torch.full((1,), float(value))


@case(
    {"b": filled(1), "a": [filled(2), 7, None, filled(3)]},
    "text",
    2.5,
    kwargs={"extra": filled(4), "flag": True, "mask": filled(5)},
)
def containers(self, batch, text, scale, *, mask, flag, **rest):
    return torch.cat([batch["b"], batch["a"][0], batch["a"][3], rest["extra"], mask]) * scale


@case(counting(2))
def outputs(self, x):
    return {
        "tuple": (x, None, [x + 1]),
        "pair": Pair(x + 2, x + 3),
        "result": Result(None, x + 4),
        "by_number": {7: x + 5},
        "ordered": collections.OrderedDict(z=x + 6),
        "default": collections.defaultdict(list, key=x + 7),
        "numbers": (3, 0.5, True, "text"),
    }


@case(counting(8), 3, dynamic=(None, Dim.DYNAMIC(min=3, max=6)))
def dynamic_int(self, x, count):
    return x[:count], count * 2


n = Dim("n", min=3, max=6)


@case(counting(7), counting(3), dynamic=({0: 2 * n + 1}, {0: n}))
def derived(self, odd, half):
    return odd[1::2] + half


@case(counting(6), counting(2, 3), counting(5), dynamic=(AUTO, {0: Dim.AUTO, 1: Dim.AUTO}, AUTO))
def related(self, flat, grid, border):
    return flat + grid.flatten(), border + torch.cat([grid[0], grid[:, 0]])


@case(counting(2, 2), counting(2, 2), dynamic=(AUTO, {0: Dim.DYNAMIC}), decomposed=True)
def automatic(self, x, y):
    tokens = (x + y).unsqueeze(1).expand(-1, 3, -1).transpose(0, 1).contiguous()
    return tokens.view(3, -1).sum(0), x.sum(1, keepdim=True).squeeze()


@case(
    counting(4),
    Pair(counting(4), {"a key": counting(4)}),
    kwargs={"Extra": counting(4)},
    dynamic=(AUTO, Pair(AUTO, {"a key": AUTO}), AUTO),
)
def guards(self, input, pair, *, Extra):
    tensors = [input, pair.low, pair.high["a key"], Extra]
    return torch.stack([x.sum() if x.shape[0] % 2 == 0 else x.mean() for x in tensors])


@case(counting(4), counting(6), dynamic=(AUTO, AUTO), strict=True)
def strict_guards(self, x, y):
    return x.sum() + (y.sum() if y.shape[0] % 2 == 0 else y.mean())


@case(counting(2, 2), decomposed=True)
def changes_input(self, x):
    before = x * 1
    x[0].add_(10)
    return before, x.sum()
