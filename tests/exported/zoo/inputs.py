"""Random inputs. Each generator takes a batch size and a sequence length."""

import torch

VOCABULARY = 96


def token_ids(batch, length):
    """Leaves out the first few tokens, which are special."""
    return torch.randint(3, VOCABULARY, (batch, length))


def padding_mask(batch, length):
    """Ones for tokens and zeros for padding. Only the first row is full."""
    lengths = torch.randint(length // 2, length, (batch, 1))
    lengths[0] = length
    return (torch.arange(length) < lengths).long()


def padded_text(batch, length):
    mask = padding_mask(batch, length)
    return {"input_ids": token_ids(batch, length) * mask, "attention_mask": mask}


def source_and_target(batch, length):
    return padded_text(batch, length) | {"decoder_input_ids": token_ids(batch, length - 3)}


def floats(*shape):
    """One positional input, with this shape after the batch dimension."""
    return lambda batch, _: (torch.randn(batch, *shape),)


def sequences(features):
    return lambda batch, length: (torch.randn(batch, length, features),)


def pixels(size):
    return lambda batch, _: {"pixel_values": torch.randn(batch, 3, size, size)}


def waveforms(samples):
    return lambda batch, _: {"input_values": torch.randn(batch, samples)}


def spectrograms_and_text(bins, frames):
    return lambda batch, length: {
        "input_features": torch.randn(batch, bins, frames),
        "decoder_input_ids": token_ids(batch, length),
    }
