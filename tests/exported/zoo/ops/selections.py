"""Indexing, searches and reductions."""

from math import inf, nan

import torch
import torch.nn.functional as F

from . import aten, cases_of


def indexing(x=(2, 3), y=(2, 2), pair=[2, 0], places=[[1, 0], [2, 1]], mask=[True, False, True]):
    yield x[:, pair - 1], x[:, mask], x.index_select(1, pair), x.gather(1, places)
    yield x.take(places - 2), x.take_along_dim(places[:1], 1), x.masked_select(mask)
    yield x.index_put((pair * 0, pair * 0), y[0], accumulate=True), x.index_copy(1, pair, y)
    yield x.clone().index_put_((pair // 2, pair), y[0]), x.clone().index_copy_(1, pair, y)
    yield (
        x.index_fill(-1, pair * 0, y[0, 1]),
        x.index_add(1, pair, y, alpha=2),
        x.masked_scatter(mask, y),
    )


def scatters(x=(2, 3), y=(2, 2), places=[[1, 0], [2, 1]], twice=[1, 1]):
    repeated = twice.expand(2, 2)
    yield x.scatter(1, places, y), x.scatter(1, places, 2), x.scatter_add(1, repeated, y)
    yield x.detach().scatter(1, repeated, y.detach(), reduce="add")
    yield x.detach().scatter(1, repeated, 2, reduce="multiply")
    yield x.scatter_reduce(1, repeated, y, "amax", include_self=False)
    yield x.index_reduce(1, twice, y, "mean", include_self=False)
    yield F.max_unpool2d(y.view(2, 1, 2), places.view(2, 1, 2), 2)


def embeddings(table=(4, 2), scales=(6,), ids=[3, 1, 1, 0, 3, 2], offsets=[0, 2, 2, 6]):
    yield F.embedding(ids, table, padding_idx=0, scale_grad_by_freq=True)
    yield F.embedding(ids, (table * 9).long())
    yield F.embedding_bag(ids, table, offsets, mode="mean", include_last_offset=True, padding_idx=1)
    yield aten._embedding_bag(table, ids, offsets[:3], False, 0, False, scales, False, 3)[0]


def searches(x=(2, 3), n=[3, 1, 1, 0, 3], edges=[0.5, -1.0, 1.0], order=[1, 0, 2]):
    yield n.nonzero(), torch.where(x > 0), aten.nonzero_numpy(n), F.one_hot(n, 5)
    yield x.detach().histc(4, -1, 1), n.bincount(n / 2, 6), torch.isin(n, order, invert=True)
    yield torch.searchsorted(edges, n, side="right", sorter=order, out_int32=True)
    yield torch.bucketize(n, edges[order], right=True), torch.isin(n, 3), torch.isin(3, n)
    yield n.unique(return_inverse=True, return_counts=True), n.unique_consecutive(False, True)


def reductions(x=(2, 3, 2), n=[[3, 1, 0], [2, 2, 4]], gaps=[nan, 1.0]):
    yield x.sum((0, 2), True), n.sum(dtype=torch.float64), x.prod(1, True), x.mean(-1, True)
    yield (n > 1).cumsum(1), x.cumprod(1), (x + gaps).nansum(2), (x + gaps).nanmean((1, 2), True)
    yield n.trace(), n.any(()), n.byte().all(1, True), n.count_nonzero(0), x.diff(2, 1, x[:, :1])
    yield x.var(1, False, True), x.std((0, 1), correction=0.5)
    yield torch.var_mean(x, 1, correction=2), torch.std_mean(x, 0, keepdim=True)


def orders(x=(2, 5), ties=[1.0, 3.0, 3.0, nan, 2.0]):
    yield x.amax(0, True), x.amin((0, 1)), x.detach().aminmax(dim=1), x.max(), x.min()
    yield x.max(1, True), x.min(0), x.argmax(1, True), x.argmin()
    yield x.sort(dim=0, descending=True, stable=True), x.argsort(0, True), x.topk(2, 1, False)
    yield x.kthvalue(2, 1, True), x.median(1), x.median(), ties.median(0)
    yield x.cummax(1), x.cummin(0), ties.cummax(0)


def norms(x=(2, 3), y=(3, 3), hidden=[[0.0], [-inf]]):
    yield x.softmax(0, torch.float64), x.log_softmax(0), aten._safe_softmax(x + hidden, 1)
    yield x.logsumexp(0, True), torch.linalg.vector_norm(x, 3, 1, True), aten.norm(x, 1, [0], True)
    yield torch.linalg.norm(x, "fro", (0, 1), True), torch.linalg.norm(x, inf, 1)
    yield x.dist(y[0], 3), y.logcumsumexp(0)
    yield torch._weight_norm(x, y[:1], 1), torch.cdist(x, y, 1), F.pdist(y, 3)
    yield F.cosine_similarity(x, y[:2], 0, 0.5), F.pairwise_distance(x, y[:2], 1, 0.1, True)


CASES = cases_of(indexing, scatters, embeddings, searches, reductions, orders, norms)
