"""The OpInfos whose samples are replayed. Ops that draw random numbers are not among them."""

import torch
from torch.utils._pytree import tree_leaves

NAMES = """
    add sub rsub mul div-no_rounding_mode div-trunc_rounding div-floor_rounding floor_divide
    remainder fmod pow __rpow__ __rdiv__ __rmod__ atan2 hypot logaddexp xlogy lerp addcmul addcdiv
    eq ge isclose where masked_fill maximum min-binary fmax fmin copysign clamp clamp_min clamp_max
    bitwise_and bitwise_xor bitwise_not bitwise_left_shift bitwise_right_shift logical_or
    logical_not

    abs neg sign square floor round round-decimals_3 frac exp log logit rsqrt reciprocal sinc
    deg2rad signbit isnan isinf isfinite isposinf nan_to_num sigmoid F-relu F-relu6 F-elu F-celu
    F-selu F-gelu F-glu F-prelu F-leaky_relu F-softplus F-hardtanh F-threshold F-hardshrink
    F-softshrink F-logsigmoid F-hardswish F-mish F-softsign

    arange linspace eye full full_like new_full new_ones zeros_like scalar_tensor fill zero_
    tril_indices triu_indices to bool byte double long clone contiguous

    view view_as reshape flatten unflatten ravel squeeze squeeze-multiple unsqueeze expand
    broadcast_tensors atleast_1d atleast_2d atleast_3d permute transpose t T mT movedim select
    narrow slice diagonal unfold as_strided split split-list_args split_with_sizes chunk unbind
    tensor_split

    cat stack hstack vstack column_stack repeat tile repeat_interleave
    meshgrid-variadic_tensors constant_pad_nd F-pad-constant F-pad-reflect F-pad-replicate
    F-pad-circular flip fliplr flipud rot90 roll tril triu diag diag_embed F-pixel_shuffle
    F-pixel_unshuffle F-channel_shuffle select_scatter slice_scatter diagonal_scatter

    __getitem__ index_select gather take take_along_dim masked_select F-embedding F-embedding_bag
    index_put index_copy index_fill index_add index_reduce-mean index_reduce-amax masked_scatter
    scatter scatter_add scatter_reduce-sum scatter_reduce-prod scatter_reduce-mean
    scatter_reduce-amin nonzero argwhere F-one_hot histc bincount searchsorted bucketize isin unique
    unique_consecutive

    sum nansum prod mean nanmean cumsum cumprod any all count_nonzero var var-unbiased std var_mean
    std_mean-unbiased diff trace amax amin aminmax max-reduction_with_dim min-reduction_no_dim
    argmax argmin sort argsort topk kthvalue median cummax cummin softmax softmax-with_dtype
    log_softmax logsumexp norm norm-fro norm-inf linalg-vector_norm linalg-norm F-normalize cdist
    dist logcumsumexp F-pdist F-cosine_similarity F-pairwise_distance

    matmul mm bmm mv dot outer inner addmm addmv baddbmm tensordot einsum linalg-cross F-linear
    F-bilinear F-scaled_dot_product_attention F-batch_norm native_batch_norm
    _native_batch_norm_legit F-instance_norm F-layer_norm native_layer_norm F-group_norm
    native_group_norm F-rms_norm F-local_response_norm

    F-conv1d F-conv2d F-conv3d F-conv_transpose1d F-conv_transpose2d F-conv_transpose3d
    F-max_pool1d F-max_pool2d F-max_pool3d F-max_unpool2d-grad F-avg_pool1d F-avg_pool2d
    F-avg_pool3d F-adaptive_avg_pool1d F-adaptive_avg_pool2d F-adaptive_avg_pool3d
    F-adaptive_max_pool1d F-adaptive_max_pool2d F-unfold F-interpolate-nearest
    F-interpolate-nearest-exact F-interpolate-linear F-interpolate-bilinear F-interpolate-bicubic
    F-interpolate-area F-grid_sample

    F-cross_entropy F-nll_loss F-binary_cross_entropy F-binary_cross_entropy_with_logits F-kl_div
    F-mse_loss F-l1_loss F-smooth_l1_loss F-huber_loss F-margin_ranking_loss
    F-cosine_embedding_loss F-triplet_margin_loss
""".split()

# PyTorch also takes some integers or bools to the ops that start so. devsel refuses those models.
FLOATS_ONLY = """
    F-conv F-max_pool F-avg_pool F-interpolate F-local F-unfold F-linear F-bilinear F-relu6
    F-threshold F-pairwise F-triplet F-margin linspace
""".split()


def is_matrix_norm(x, ord=None, dim=None, **kwargs):
    ord, dims = kwargs.get("ord", ord), x.dim() if dim is None else torch.tensor(dim).numel()
    return dims != 1 and ord not in (None, "fro")


def is_absurd(x, *args, **kwargs):
    """devsel rejects an empty vector, a negative eps, and a momentum outside [0, 1], as it runs."""
    settings = [each for each in tree_leaves((args, kwargs)) if isinstance(each, float)]
    return x.shape == (0,) or any(not 0 <= each <= 1 for each in settings)


NORMALISATIONS = """
    F-batch_norm native_batch_norm _native_batch_norm_legit F-instance_norm F-layer_norm
    native_layer_norm F-group_norm native_group_norm F-rms_norm
""".split()

# For each op, what is true of a sample that is left out.
LEFT_OUT = {
    # devsel does not take these.
    **dict.fromkeys(NORMALISATIONS, is_absurd),
    **{f"atleast_{rank}d": lambda x, *more: more or not torch.is_tensor(x) for rank in (1, 2, 3)},
    "F-hardshrink": lambda x, lambd=0: lambd < 0,
    "linalg-norm": is_matrix_norm,
    # Their results are random, or depend on the order of ties.
    "F-scaled_dot_product_attention": lambda *args, dropout_p=0, **kwargs: dropout_p > 0,
    "kthvalue": lambda x, *args: x.unique().numel() < x.numel(),
    "topk": lambda x, *args: x.unique().numel() < x.numel(),
    # PyTorch cannot export these, or states the wrong size for their results.
    "narrow": lambda x, dim, start, length: torch.is_tensor(start),
    "tensor_split": lambda x, at, *args: torch.is_tensor(at),
    "take": lambda x, index: index.dim() == 0,
    "F-one_hot": lambda x, num_classes: num_classes < 0,
    "masked_select": lambda x, mask: torch.is_tensor(x) and x.shape != (x * mask).shape,
    "unique_consecutive": lambda x, dim=None, **kwargs: dim is not None and dim < 0,
    # Near 10,000, PyTorch's float32 gradient is 3e-4 from its float64 one.
    "logcumsumexp": lambda x, dim: (x > 1000).any(),
    # PyTorch's decompositions of these differ from the ops.
    "index_fill": lambda x, dim, index, value: (
        torch.is_tensor(value) and index.unique().numel() < index.numel()
    ),
    "select_scatter": lambda x, source, *args: x.dtype != source.dtype,
}


def takes_integers(name):
    return not name.startswith(tuple(FLOATS_ONLY))


def is_supported(name, args, kwargs):
    return not (name in LEFT_OUT and LEFT_OUT[name](*args, **kwargs))
