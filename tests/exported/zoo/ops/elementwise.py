"""Arithmetic, functions, constants and random numbers."""

from math import inf, nan

import torch
import torch.nn.functional as F

from . import aten, cases_of


def arithmetic(x=(2, 3), y=(3,), n=[[7, -3, 2], [0, 5, -8]], k=[2, 3, 1], gaps=[nan, 0.5, -0.0]):
    mask, positive = n > 0, x.abs() + 0.5
    yield x.add(n, alpha=2), x.sub(y.double(), alpha=0.5), torch.rsub(x, 2, alpha=3), n * 0.5
    yield k.byte() + -3, mask + mask, n / k, n.div(k, rounding_mode="trunc"), n // k
    yield n % -3, x.fmod(0.7), x**3, 2**x, positive**y, n**2, x.atan2(y), x.hypot(y)
    yield x.logaddexp(y), torch.xlogy(2, positive), x.copysign(gaps), x.lerp(y, 0.3)
    yield x.addcmul(x, y, value=2), n.addcmul(n, k, value=2), x.addcdiv(y, positive, value=2)
    yield n == 2, n != k, n < 2.5, x <= y, x > n, n >= k, x.isclose(y, rtol=0.5, atol=0.5)
    yield torch.where(mask, x, 2), x.masked_fill(mask, -inf), x.maximum(y), n.minimum(k)
    yield x.fmax(gaps), x.fmin(gaps), x.clamp(-0.5, 0.5), x.clamp(max=y), n.clamp_min(0.5)
    yield n & 6, n | k, mask ^ (n < 6), ~n, n << k, n >> 1
    yield x.logical_and(n), n.logical_or(mask), n.logical_xor(mask), n.logical_not()

    updated = x.clone()
    updated[0].mul_(y.double()).add_(1)
    yield updated


def functions(x=(2, 3), slope=(3,), n=[7, -3, 0], odd=[nan, inf, -inf, -0.0, 2.5]):
    fraction = x.sigmoid()
    for name in "exp exp2 expm1 log log2 log10 log1p sqrt rsqrt reciprocal erf erfc".split():
        yield getattr(torch, name)(fraction)
    for name in "sin cos tan asin acos atan sinh cosh tanh asinh atanh deg2rad sinc".split():
        yield getattr(torch, name)(fraction)
    for name in "neg abs sign square floor ceil trunc frac round relu".split():
        yield getattr(torch, name)(x * 3)
    for name in "isnan isinf isfinite isposinf isneginf signbit".split():
        yield getattr(torch, name)(odd)
    for name in "relu6 silu mish selu logsigmoid hardsigmoid hardswish".split():
        yield getattr(F, name)(x * 3)

    yield (fraction + 1).acosh(), fraction.logit(0.3), (x / 50).rad2deg(), n.exp(), n.floor()
    yield x.round(decimals=1), odd.nan_to_num(1, 2, -3), F.gelu(x, approximate="tanh")
    yield aten.elu(x, 0.5, 2, 3), F.celu(x, 0.5), F.leaky_relu(x, 0.2), F.prelu(x, slope)
    yield F.glu(x, 0), F.softplus(x, 2, 1), F.hardtanh(x, -0.3, 0.4), F.hardtanh(n, -2, 4)
    yield F.threshold(x, 0.2, 5), F.hardshrink(x, 0.8), F.softshrink(x, 0.2)


def constants(x=(2, 3)):
    yield x.new_zeros(2, dtype=torch.int32), torch.ones(3, dtype=torch.bool), x.new_full((2,), 1.5)
    yield torch.empty_strided((2, 3), (1, 2)).copy_(x), torch.scalar_tensor(3, dtype=torch.float64)
    yield torch.zeros_like(x), torch.ones_like(x, dtype=torch.uint8), torch.full_like(x, -inf)
    yield x.clone().fill_(x[0, 1]), torch.arange(2, 9, 3), torch.arange(0.5, 2, 0.5)
    yield torch.linspace(-1, 2, 4), torch.eye(2, 3)
    yield torch.tril_indices(3, 2, -1), torch.triu_indices(2, 3, 1, dtype=torch.int32)


def random(x=(2, 3)):
    """The numbers are not PyTorch's, so each result says whether a sample's moments are right."""

    def has(sample, mean, deviation):
        spread, centre = torch.std_mean(sample.float())
        return ((centre - mean).abs() + (spread - deviation).abs()) < 0.3 * deviation

    count = 1000
    ones = torch.ones(count)
    yield has(torch.rand(count), 0.5, 0.29), has(torch.rand_like(ones), 0.5, 0.29)
    yield has(torch.randn(count), 0, 1), has(torch.randn_like(ones), 0, 1)
    yield has(torch.randint(3, 5, (count,)), 3.5, 0.5), has(torch.randint_like(ones, 2), 0.5, 0.5)
    yield has(ones.clone().uniform_(2, 4), 3, 0.58), has(ones.clone().normal_(3, 2), 3, 2)
    yield has(torch.normal(ones, 2.0), 1, 2), has(ones.clone().exponential_(2), 0.5, 0.5)
    yield has((ones * 0.2).bernoulli(), 0.2, 0.4), has(ones.clone().bernoulli_(), 0.5, 0.5)
    yield has(torch.arange(3.0).multinomial(count, replacement=True), 1.67, 0.47)
    yield torch.randperm(5).sort().values, F.dropout(x, 0.3, training=False)
    yield has(F.dropout(ones, 0.2), 1, 0.5), has(F.dropout1d(ones.view(1, -1, 1), 0.2), 1, 0.5)

    kept, mask = torch.native_dropout(ones, 0.2, True)
    yield has(kept, 1, 0.5), (mask == (kept != 0)).all()


CASES = cases_of(arithmetic, functions, constants, random)
