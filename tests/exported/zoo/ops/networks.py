"""The ops of layers and losses."""

import torch
import torch.nn.functional as F
import transformers.integrations.moe  # noqa: F401  It registers grouped_mm_fallback.

from . import aten, cases_of


def products(x=(2, 3), y=(3, 4), v=(3,), stack=(2, 3, 3), experts=(2, 4, 4), ends=[1, 3]):
    yield stack @ y, x.mm(y), x.mv(v), v.dot(v), v.outer(x[0]), F.linear(stack, x, v[:2])
    yield y[0].addmm(x, y), y[0].addmm(x, y, beta=2, alpha=3), v[:2].addmv(x, v, alpha=2)
    yield v.baddbmm(stack, stack, beta=0.5), torch.tensordot(stack, x, ([0, 2], [0, 1]))
    yield x.inner(stack), torch.linalg.cross(y, y.flip(1), dim=0), F.bilinear(x, x, stack, v[:2])
    yield aten._trilinear(x, stack, x, [1, 3], [0], [1, 2], [2, 3])
    yield torch.einsum("bii,bj->ij", stack, x)
    yield torch.ops.transformers.grouped_mm_fallback(y, experts, ends.int())

    heads = stack[None]
    yield F.scaled_dot_product_attention(heads, heads, heads, y[:, :3], scale=0.3)
    yield F.scaled_dot_product_attention(
        heads, heads[:, :1], heads[:, 1:], is_causal=True, enable_gqa=True
    )


def layers(x=(2, 2, 3), w=(2,), b=(2,), row=(3,), mean=[0.5, -1.0], variance=[2.0, 0.5]):
    yield aten._native_batch_norm_legit_functional(x, w, b, mean + 0, variance + 0, True, 0.3, 0.1)
    yield F.batch_norm(x, mean.clone(), variance.clone(), w, b, False, 0.3, 0.1)
    yield F.instance_norm(x, mean, variance, w, b, True, 0.3, 0.1)
    yield aten.native_layer_norm(x, [3], row, row, 0.1), F.rms_norm(x, [3], row, 0.1)
    yield F.group_norm(x, 1, w, b, 0.1), aten.native_group_norm(x, w, b, 2, 2, 3, 2, 0.1)


def windows(volume=(1, 2, 3, 3, 4), kernels=(2, 1, 2, 2, 2), bias=(2,)):
    for rank in 1, 2, 3:
        x, w = (each[(slice(None),) * 2 + (0,) * (3 - rank)] for each in (volume, kernels))

        def op(name, rank=rank):
            return getattr(F, name.format(rank))

        yield op("conv{}d")(x, w, bias, 2, 1, 2, 2)
        yield op("conv_transpose{}d")(x, w, bias, 2, 2, 1, 2, 1)
        yield op("max_pool{}d")(x, 2, 2, 1, 2, True)
        yield op("max_pool{}d")(x, 2, ceil_mode=True, return_indices=True)
        yield op("avg_pool{}d")(x, 3, 2, 1, True, False)
        yield op("adaptive_avg_pool{}d")(x, 2), op("adaptive_max_pool{}d")(x, 2, True)

    x, w = volume[:, :, 0], kernels[:, :, 0]
    yield F.conv2d(x, w, padding="same", groups=2), F.avg_pool2d(x, 2, divisor_override=3)
    yield aten.convolution(x, w, None, [1, 2], [1, 2], [2, 1], True, [0, 1], 1)
    columns = F.unfold(x, 2, (1, 2), (0, 1), (1, 2))
    yield columns, F.fold(columns, (3, 4), 2, (1, 2), (0, 1), (1, 2))


def resampling(x=(1, 1, 3, 4), theta=(1, 2, 3)):
    yield F.interpolate(x, scale_factor=1.4), F.interpolate(x, (2, 3), mode="nearest-exact")
    yield F.interpolate(x[0], 3, mode="linear", align_corners=True)
    yield F.interpolate(x[None], (2, 2, 3), mode="trilinear")
    yield aten.upsample_bilinear2d(x, [4, 2], False, 1.4, 0.6)
    yield F.interpolate(x, (2, 5), mode="bicubic", align_corners=True)
    for mode in "bilinear", "bicubic":
        yield F.interpolate(x, (2, 2), mode=mode, antialias=True)
    yield F.grid_sample(x, F.affine_grid(theta, (1, 1, 2, 3), True), "bicubic", "reflection", True)


def recurrent(x=(2, 3, 2), h=(4, 2, 2), weights=(4, 4, 8, 4)):
    cells = dict(lstm=4, gru=3, rnn_tanh=1, rnn_relu=1)
    for name, gates in cells.items():
        flat = []
        for i, own in enumerate(weights[:, :, : 2 * gates] / 2):
            flat += [own[0, :, : 2 if i < 2 else 4], own[1, :, :2], own[2, :, 0], own[3, :, 0]]
        state = [h, h / 2] if name == "lstm" else h
        yield getattr(aten, name)(x, state, flat, True, 2, 0.5, False, True, True)

        state = [h[0], h[1]] if name == "lstm" else h[0]
        yield getattr(aten, f"{name}_cell")(x[:, 0], state, *flat[:4])


def losses(x=(3, 4), y=(3, 4), weight=[0.5, 1.0, 2.0, 3.0], labels=[2, 1, 3], signs=[1, -1, 1]):
    chances = y.sigmoid()
    yield F.cross_entropy(x, labels, weight, ignore_index=1, reduction="sum", label_smoothing=0.1)
    yield F.cross_entropy(x, chances), F.nll_loss(x, labels, weight, ignore_index=1)
    yield F.binary_cross_entropy(x.sigmoid(), chances, weight, reduction="none")
    yield F.binary_cross_entropy_with_logits(x, chances, weight, pos_weight=weight.flip(0))
    yield F.kl_div(x, y, reduction="sum", log_target=True)
    yield F.mse_loss(x, y, reduction="sum"), F.l1_loss(x, y, reduction="none")
    yield F.smooth_l1_loss(x, y, beta=2), F.huber_loss(x, y, "sum", 0.5)
    yield F.margin_ranking_loss(x[:, 0], y[:, 0], signs, 0.5, reduction="none")
    yield F.cosine_embedding_loss(x, y, signs, -0.5, reduction="sum")
    yield F.triplet_margin_loss(x, y, chances, 2, 3, 0.1, True, reduction="none")


CASES = cases_of(products, layers, windows, resampling, recurrent, losses)
