"""Checks that the table covers PyTorch's Core ATen operator set."""

import torch

# These take or give complex tensors, which devsel lacks.
COMPLEX = {"_fft_c2r", "_fft_r2c"}

# The rows for each op or overload that has no row of its own name. A backward op is covered by the
# gradients of its forward op's rows.
EQUIVALENTS = {
    "_adaptive_avg_pool2d": "adaptive_avg_pool2d",
    "_adaptive_avg_pool3d": "adaptive_avg_pool3d",
    "_cdist_forward": "cdist",
    "_embedding_bag": "embedding_bag",
    "_local_scalar_dense": "item",
    "_log_softmax": "log_softmax",
    "_native_batch_norm_legit": "batch_norm",
    "_native_batch_norm_legit_no_training": "batch_norm",
    "_pdist_forward": "pdist",
    "_softmax": "softmax",
    "_to_copy": "double float long bool",
    "alias": "view",
    "col2im": "fold",
    "constant_pad_nd": "pad.constant",
    "convolution": "conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d",
    "copy": "copy_",
    "div": "div.no_rounding_mode div.trunc_rounding div.floor_rounding",
    "embedding_dense": "embedding",
    "grid_sampler_2d": "grid_sample",
    "index": "__getitem__",
    "max": "max.reduction_with_dim",
    "max_pool2d_with_indices": "max_pool2d",
    "max_pool3d_with_indices": "max_pool3d",
    "min": "min.reduction_with_dim",
    "native_dropout": "dropout",
    "native_group_norm": "group_norm",
    "native_layer_norm": "layer_norm",
    "pow.Scalar": "__rpow__",
    "reflection_pad1d": "pad.reflect",
    "reflection_pad2d": "pad.reflect",
    "reflection_pad3d": "pad.reflect",
    "replication_pad2d": "pad.replicate",
    "replication_pad3d": "pad.replicate",
    "scatter_reduce": "scatter_reduce.sum scatter_reduce.prod scatter_reduce.mean "
    "scatter_reduce.amax scatter_reduce.amin",
    "squeeze.dims": "squeeze.multiple",
    "sym_is_contiguous": "layout",
    "sym_numel": "layout",
    "sym_size": "layout",
    "sym_storage_offset": "layout",
    "sym_stride": "layout",
    "upsample_bilinear2d": "interpolate.bilinear",
    "upsample_nearest2d": "interpolate.nearest",
}


def core_ops():
    """Their names, as "add.Tensor" or "abs"."""
    for qualified in torch._C._dispatch_get_all_op_names():
        namespace, _, name = qualified.partition("::")
        packet, _, overload = name.partition(".")
        if namespace == "aten":
            op = getattr(getattr(torch.ops.aten, packet), overload or "default")
            if torch.Tag.core in op.tags:
                yield name


def is_covered(name, replayed, differentiated):
    packet = name.partition(".")[0]
    forward = packet.removesuffix("_backward")
    rows = EQUIVALENTS.get(name, EQUIVALENTS.get(forward, forward))
    return set(rows.split()) <= (replayed if forward == packet else differentiated)


def report_core_ops(replayed, differentiated):
    """Prints the coverage, and returns whether it is complete."""
    names = sorted(core_ops())
    real = [name for name in names if name not in COMPLEX]
    absent = [name for name in real if not is_covered(name, replayed, differentiated)]

    print(f"\nCore ATen: {len(real) - len(absent)} of {len(real)} ops on real tensors are replayed")
    print("  absent, as they need complex tensors:", *sorted(set(names) - set(real)))
    if absent:
        print("  ABSENT:", *absent)
    return not absent
