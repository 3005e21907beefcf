"""Models written with torch.nn that compute losses, update buffers or branch."""

import torch
import torch.nn.functional as F
from torch import nn

from .case import Case
from .inputs import VOCABULARY, floats, token_ids


class ClassifierWithLoss(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(3, 8, 3, bias=False),
            nn.BatchNorm2d(8),
            nn.ReLU(inplace=True),
            nn.AvgPool2d(2),
            nn.Flatten(),
            nn.Linear(72, 16, bias=False),
            nn.BatchNorm1d(16, momentum=0.3),
            nn.ReLU(),
            nn.Linear(16, 5),
        )
        self.loss = nn.CrossEntropyLoss(weight=torch.rand(5) + 0.5, label_smoothing=0.1)

    def forward(self, x, labels):
        logits = self.layers(x)
        return self.loss(logits, labels), logits.argmax(-1)


class VariationalAutoencoder(nn.Module):
    """Takes its noise as an input, so that the result can be compared."""

    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(20, 16), nn.Softplus(), nn.Linear(16, 8))
        self.decoder = nn.Sequential(nn.Linear(4, 16), nn.SELU(), nn.Linear(16, 20))

    def forward(self, x, noise):
        mean, log_variance = self.encoder(x).chunk(2, -1)
        logits = self.decoder(mean + noise * (0.5 * log_variance).exp())
        divergence = -0.5 * torch.mean(1 + log_variance - mean**2 - log_variance.exp())
        return F.binary_cross_entropy_with_logits(logits, x), divergence


class Distillation(nn.Module):
    """Has a teacher under no_grad, and a running average in a buffer."""

    def __init__(self):
        super().__init__()
        self.student = nn.Sequential(nn.Linear(8, 16), nn.RMSNorm(16), nn.Linear(16, 6))
        self.teacher = nn.Linear(8, 6)
        self.register_buffer("centre", torch.randn(6))

    def forward(self, x):
        with torch.no_grad():
            target = self.teacher(x) - self.centre
            self.centre.mul_(0.9).add_(target.mean(0), alpha=0.1)

        y = self.student(x)
        return {
            "divergence": F.kl_div(y.log_softmax(-1), target.softmax(-1), reduction="batchmean"),
            "squared": F.mse_loss(y, target),
            "smooth": F.smooth_l1_loss(y, target, reduction="none"),
            "cosine": F.cosine_similarity(y, target),
        }


class Recommender(nn.Module):
    def __init__(self):
        super().__init__()
        self.history = nn.EmbeddingBag(VOCABULARY, 8, mode="mean")
        self.tags = nn.EmbeddingBag(VOCABULARY, 8, mode="sum")
        self.head = nn.Bilinear(8, 8, 3)

    def forward(self, history, tags, offsets, weights):
        return self.head(self.history(history), self.tags(tags, offsets, weights)).sigmoid()


class Branches(nn.Module):
    """Takes each side of torch.cond once."""

    def __init__(self):
        super().__init__()
        self.left, self.right = nn.Linear(8, 8), nn.Linear(8, 8)

    def forward(self, x):
        branches = (lambda y: self.left(y).sin(), lambda y: self.right(y).cos())
        positive = x.sum() > 0
        return torch.cond(~positive, *branches, (torch.cond(positive, *branches, (x,)),))


def labelled_images(batch, _):
    return torch.randn(batch, 3, 8, 8), torch.randint(5, (batch,))


def samples_and_noise(batch, _):
    return torch.rand(batch, 20), torch.randn(batch, 4)


def bags(batch, length):
    offsets = torch.arange(batch) * 3
    tags = torch.randint(VOCABULARY, (3 * batch + 2,))
    return token_ids(batch, length), tags, offsets, torch.rand(len(tags))


CASES = {
    "batch_norm_training": Case(ClassifierWithLoss, labelled_images, training=True),
    "autoencoder": Case(VariationalAutoencoder, samples_and_noise),
    "distillation": Case(Distillation, floats(8), training=True),
    "embedding_bags": Case(Recommender, bags),
    "cond": Case(Branches, floats(8)),
}
