"""Further architectures, chosen before any model's ops were listed.

They measure how often a new model loads, which holds only until ops are added for their sake.
"""

import torch
import torch.nn.functional as F
from timm.models.focalnet import FocalNet
from torch import nn

from .case import (
    TINY_DECODER,
    TINY_ENCODER_DECODER,
    TINY_TEXT,
    TOKENS,
    Case,
    from_timm,
    from_transformers,
)
from .inputs import VOCABULARY, floats, padded_text, pixels, source_and_target, token_ids, waveforms
from .perception import PATCHES, WAVEFORM_ENCODER
from .timm_models import PATCHES as TIMM_PATCHES
from .timm_models import STAGES


class TextCnn(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(VOCABULARY, 12)
        self.filters = nn.ModuleList(nn.Conv1d(12, 8, width) for width in (2, 3, 4))
        self.head = nn.Sequential(nn.Dropout(), nn.Linear(24, 4))

    def forward(self, ids):
        x = self.embed(ids).permute(0, 2, 1)
        return self.head(torch.cat([F.relu(f(x)).max(dim=2).values for f in self.filters], 1))


class GraphAttention(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(6, 8, bias=False)
        self.score = nn.Linear(8, 2, bias=False)
        self.head = nn.Linear(8, 3)

    def forward(self, nodes, edges):
        h = self.project(nodes)
        source, target = self.score(h).unbind(-1)
        scores = F.leaky_relu(source.unsqueeze(2) + target.unsqueeze(1), 0.2)
        weights = torch.where(edges > 0, scores, -9e15).softmax(-1)
        return F.log_softmax(self.head(F.elu(weights @ h)), -1)


class Siamese(nn.Module):
    def __init__(self):
        super().__init__()
        self.tower = nn.Sequential(
            nn.Linear(12, 16), nn.BatchNorm1d(16), nn.GELU(), nn.Linear(16, 8)
        )
        self.loss = nn.TripletMarginLoss()

    def forward(self, anchor, positive, negative):
        embeddings = [F.normalize(self.tower(x)) for x in (anchor, positive, negative)]
        return self.loss(*embeddings), embeddings[0]


def alexnet():
    return nn.Sequential(
        nn.Conv2d(3, 8, 5, stride=2),
        nn.ReLU(inplace=True),
        nn.LocalResponseNorm(5),
        nn.MaxPool2d(3, stride=2),
        nn.Conv2d(8, 16, 3, padding=1),
        nn.ReLU(inplace=True),
        nn.AdaptiveAvgPool2d(3),
        nn.Flatten(),
        nn.Dropout(),
        nn.Linear(144, 10),
    )


def graphs(batch, length):
    return torch.randn(batch, length, 6), torch.randn(batch, length, length) + 9 * torch.eye(length)


def triplets(batch, _):
    return tuple(torch.randn(batch, 12) for _ in range(3))


CASES = {
    "electra": from_transformers("ElectraForTokenClassification", padded_text, TINY_TEXT),
    "convbert": from_transformers("ConvBertModel", padded_text, TINY_TEXT, embedding_size=32),
    "gptj": from_transformers("GPTJForCausalLM", padded_text, TINY_TEXT, rotary_dim=4),
    "olmo2": from_transformers("Olmo2ForCausalLM", padded_text, TINY_DECODER, dynamic_length=True),
    "granite_moe": from_transformers("GraniteMoeForCausalLM", padded_text, TINY_DECODER),
    "m2m100": from_transformers(
        "M2M100ForConditionalGeneration", source_and_target, TINY_ENCODER_DECODER | TOKENS
    ),
    "beit": from_transformers("BeitModel", pixels(32), PATCHES, use_relative_position_bias=True),
    "yolos": from_transformers("YolosForObjectDetection", pixels(32), PATCHES, image_size=[48, 48]),
    "hubert": from_transformers(
        "HubertForSequenceClassification", waveforms(400), WAVEFORM_ENCODER
    ),
    "mobilenet_v2": from_timm("mobilenetv2_035", 32),
    "res2net": from_timm("res2net50_26w_4s", layers=(1, 1, 1, 1), channels=(16, 16, 32, 32)),
    "dla": from_timm("dla46x_c", 32),
    "edgenext": from_timm("edgenext_xx_small", depths=(1, 2, 2, 2), dims=(8, 16, 24, 32)),
    "inception_next": from_timm("inception_next_atto", **STAGES),
    "focalnet": Case(
        lambda: FocalNet(num_classes=10, depths=(1, 1), embed_dim=8), floats(3, 64, 64)
    ),
    "cait": from_timm("cait_xxs24_224", 32, **TIMM_PATCHES),
    "text_cnn": Case(TextCnn, lambda batch, length: (token_ids(batch, length),)),
    "graph_attention": Case(GraphAttention, graphs),
    "siamese": Case(Siamese, triplets, training=True),
    "alexnet": Case(alexnet, floats(3, 32, 32)),
}
