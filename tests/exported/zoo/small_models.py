"""Whole models that are small enough to commit, as fixtures:

python tests/exported/export.py tests/fixtures/exported/models --set models --portable
"""

import torch
from torch import nn

from .case import Case, from_transformers
from .inputs import VOCABULARY, floats, padded_text, sequences
from .nn_training import ClassifierWithLoss


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(4, 6, num_layers=2, batch_first=True, bidirectional=True)
        self.head = nn.Linear(12, 3)

    def forward(self, x):
        states, (_, cell) = self.lstm(x)
        return {"tags": self.head(states).log_softmax(-1), "cell": cell}


def encoder():
    return nn.TransformerEncoderLayer(8, 2, 16, activation="gelu", batch_first=True)


def images_and_labels(batch, length):
    return *floats(3, 8, 8)(batch, length), torch.randint(5, (batch,))


DECODER = dict(
    vocab_size=VOCABULARY,
    hidden_size=8,
    intermediate_size=16,
    num_hidden_layers=1,
    num_attention_heads=2,
    num_key_value_heads=1,
    head_dim=4,
    tie_word_embeddings=True,
)

CASES = {
    "decoder": from_transformers("LlamaForCausalLM", padded_text, DECODER, dynamic_length=True),
    "cnn_in_training": Case(ClassifierWithLoss, images_and_labels, training=True),
    "lstm": Case(Tagger, sequences(4)),
    "decomposed_encoder": Case(encoder, sequences(8), decomposed=True),
}
