"""Vision and audio models from transformers."""

import transformers

from .case import TINY, TINY_ENCODER_DECODER, TINY_TEXT, TOKENS, from_transformers
from .inputs import padded_text, pixels, spectrograms_and_text, waveforms

PATCHES = TINY | dict(image_size=32, patch_size=8)
WAVEFORM_ENCODER = TINY | dict(
    conv_dim=(16, 16, 16),
    conv_stride=(5, 2, 2),
    conv_kernel=(10, 3, 3),
    num_conv_pos_embeddings=16,
    num_conv_pos_embedding_groups=2,
)


def text_and_pixels(batch, length):
    return padded_text(batch, length) | pixels(32)(batch, length)


CASES = {
    "vit": from_transformers("ViTForImageClassification", pixels(32), PATCHES, num_labels=10),
    # The image is larger than the configuration's, so that the positions are interpolated.
    "dinov2": from_transformers("Dinov2Model", pixels(48), PATCHES),
    "clip": from_transformers(
        "CLIPModel",
        text_and_pixels,
        dict(text_config=TINY_TEXT, vision_config=PATCHES, projection_dim=16),
    ),
    "segformer": from_transformers(
        "SegformerForSemanticSegmentation",
        pixels(64),
        dict(hidden_sizes=[8, 16, 24, 32], depths=[1] * 4, num_attention_heads=[1, 2, 2, 4]),
        decoder_hidden_size=16,
    ),
    "mobilevit": from_transformers(
        "MobileViTForImageClassification",
        pixels(96),
        dict(hidden_sizes=[16, 16, 16], neck_hidden_sizes=[8, 8, 16, 16, 24, 24, 32]),
        expand_ratio=2.0,
        num_labels=10,
    ),
    "detr": from_transformers(
        "DetrForObjectDetection",
        pixels(64),
        TINY_ENCODER_DECODER,
        num_queries=6,
        backbone_config=transformers.ResNetConfig(
            embedding_size=8, hidden_sizes=[16, 32], depths=[1, 1], out_features=["stage2"]
        ),
    ),
    "whisper": from_transformers(
        "WhisperForConditionalGeneration",
        spectrograms_and_text(bins=16, frames=40),
        TINY_ENCODER_DECODER | TOKENS,
        num_mel_bins=16,
        max_source_positions=20,
        max_target_positions=32,
        decoder_start_token_id=1,
    ),
    "wav2vec2": from_transformers("Wav2Vec2ForCTC", waveforms(400), WAVEFORM_ENCODER),
    "wavlm": from_transformers("WavLMModel", waveforms(400), WAVEFORM_ENCODER, num_buckets=16),
}
