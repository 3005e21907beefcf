"""Sequence models written with torch.nn."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.parametrizations import weight_norm

from .case import Case
from .inputs import VOCABULARY, floats, padding_mask, sequences, token_ids


class LstmTagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(VOCABULARY, 12, padding_idx=0)
        self.lstm = nn.LSTM(12, 16, num_layers=2, batch_first=True, bidirectional=True)
        self.head = nn.Linear(32, 5)

    def forward(self, ids):
        y, state = self.lstm(self.embed(ids))
        return self.head(y).log_softmax(-1), state


class CellDecoder(nn.Module):
    """Unrolls a recurrent cell, with additive attention over its input."""

    def __init__(self):
        super().__init__()
        self.cell = nn.LSTMCell(8, 8)
        self.score = nn.Linear(8, 1, bias=False)

    def forward(self, memory):
        h, c = memory.mean(1), memory.new_zeros(memory.shape[0], 8)
        steps = []
        for _ in range(3):
            weights = self.score(torch.tanh(memory + h[:, None])).softmax(1)
            h, c = self.cell(torch.bmm(weights.transpose(1, 2), memory).squeeze(1), (h, c))
            steps.append(h)
        return torch.stack(steps, 1)


class Translator(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(VOCABULARY, 16)
        self.transformer = nn.Transformer(16, 2, 2, 2, dim_feedforward=24, batch_first=True)
        self.head = nn.Linear(16, VOCABULARY)

    def forward(self, source, target, padding):
        y = self.transformer(
            self.embed(source),
            self.embed(target),
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(target.shape[1]),
            tgt_is_causal=True,
            src_key_padding_mask=padding,
            memory_key_padding_mask=padding,
        )
        return self.head(y)


class TemporalConvolutions(nn.Module):
    """Gated, dilated and causal convolutions, as in WaveNet."""

    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(weight_norm(nn.Conv1d(8, 16, 3, dilation=d)) for d in (1, 2, 4))
        self.head = nn.Sequential(
            nn.MaxPool1d(2), nn.ConvTranspose1d(8, 4, 4, stride=2), nn.ELU(), nn.AvgPool1d(4)
        )

    def forward(self, x):
        for layer in self.layers:
            x = x + F.glu(layer(F.pad(x, (2 * layer.dilation[0], 0))), dim=1)
        return self.head(x)


def padded_ids(batch, length):
    return (token_ids(batch, length) * padding_mask(batch, length),)


def translation_inputs(batch, length):
    return token_ids(batch, length), token_ids(batch, length - 3), padding_mask(batch, length) == 0


def attention_inputs(batch, length):
    return {
        "query": torch.randn(batch, length - 3, 16),
        "key": torch.randn(batch, length, 12),
        "value": torch.randn(batch, length, 8),
        "key_padding_mask": padding_mask(batch, length) == 0,
    }


CASES = {
    "lstm": Case(LstmTagger, padded_ids),
    "gru": Case(lambda: nn.GRU(8, 16, num_layers=2, batch_first=True), sequences(8)),
    "lstm_cell": Case(CellDecoder, sequences(8), dynamic_length=True),
    "transformer": Case(Translator, translation_inputs, dynamic_length=True),
    "multihead_attention": Case(
        lambda: nn.MultiheadAttention(16, 4, kdim=12, vdim=8, batch_first=True),
        attention_inputs,
        dynamic_length=True,
    ),
    "temporal_convolutions": Case(TemporalConvolutions, floats(8, 32)),
}
