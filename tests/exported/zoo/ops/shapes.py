"""Views, copies and rearrangements."""

import torch
import torch.nn.functional as F

from . import aten, cases_of


def views(x=(2, 3), cube=(2, 1, 3, 2), row=(5,)):
    yield x.view(3, 2), x.t().reshape(-1), x.view_as(x.T), cube.flatten(1, 2), x.mT.ravel()
    yield x.t().contiguous(), cube.unflatten(2, (1, -1)), cube.squeeze(), cube.squeeze((0, 1))
    yield x.unsqueeze(-2), row[:1].expand(2, -1), x[0].expand_as(x), aten.alias(x), x.detach()
    yield torch.atleast_1d(row[0]), torch.atleast_2d(row), torch.atleast_3d(x)
    yield torch.broadcast_tensors(x[:, :1], row[:2]), cube.permute(3, 0, 2, 1)
    yield cube.transpose(0, -1), cube.swapaxes(1, 2), cube.movedim((0, -1), (2, 0))
    yield x.narrow(1, -2, 2), row[1::2], cube.diagonal(1, 0, 2), row.unfold(0, 3, 2)
    yield x.split(2, 1), row.split([1, 4]), x.chunk(2, -1), x.unbind(1)
    yield x.tensor_split([1], 1), row.tensor_split(3)
    yield x.t().clone().as_strided((2, 2), (1, 2), 1)


def copies(x=(2, 3), y=(3,), n=[2, 0, 1]):
    yield x.to(torch.float64), n.type_as(x), x.to(torch.int32, copy=True), x.detach().half()
    yield x.to(torch.float32, copy=False), y.clone()
    yield aten.copy(x.detach(), n), x.clone().copy_(y), aten.resize(n, (1, 2))
    yield torch.cat([x, torch.zeros(0), x], -1), torch.stack([y, n], 1), torch.hstack([y, y[0]])
    yield torch.vstack([x, y]), torch.column_stack([y, n]), y.repeat(2, 1), x.tile(2)
    yield x.repeat_interleave(2, 0), x.repeat_interleave(n, 1, output_size=3)
    yield torch.repeat_interleave(n, output_size=3), torch.meshgrid(y, y[:2], indexing="xy")


def rearrangements(x=(2, 3), y=(2,), image=(1, 4, 2, 2)):
    yield F.pad(x, (1, -1, 0, 1), value=2), F.pad(x, (2, 1), "circular")
    yield aten.reflection_pad1d(x, (2, 1)), aten.replication_pad1d(x, (0, 2))
    yield x.flip(0, 1), x.fliplr(), x.flipud(), x.rot90(-1, (1, 0)), x.roll((1, -1), (0, 1))
    yield x.tril(-1), x.triu(1), y.diag(1), y.diag_embed(-1, 1, 0)
    yield F.pixel_shuffle(image, 2), F.pixel_unshuffle(image, 2), F.channel_shuffle(image, 2)
    yield x.diagonal_scatter(y, 1), x.select_scatter(y, 1, -1)
    yield x.slice_scatter(x[:, 1:], 1, 0, 3, 2)


CASES = cases_of(views, copies, rearrangements)
