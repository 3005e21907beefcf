"""The sets of models to export. Each maps a name to a Case."""

from . import nn_images, nn_sequences, nn_training, perception, published, text, timm_models, unseen

SETS = {
    "zoo": {
        **text.CASES,
        **perception.CASES,
        **timm_models.CASES,
        **nn_sequences.CASES,
        **nn_images.CASES,
        **nn_training.CASES,
    },
    "unseen": unseen.CASES,
    "published": published.CASES,
}
