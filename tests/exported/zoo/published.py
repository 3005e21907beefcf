"""Published checkpoints, which are downloaded from Hugging Face."""

import timm
import transformers

from .case import Case
from .inputs import floats, padded_text, pixels, source_and_target, spectrograms_and_text, waveforms


def checkpoint(class_name, repository, inputs, dynamic_length=False):
    def build():
        model_class = getattr(transformers, class_name)
        config = model_class.config_class.from_pretrained(repository)
        config.use_cache = False
        return model_class.from_pretrained(repository, config=config, dtype="float32")

    return Case(build, inputs, dynamic_length, pretrained=True)


def language_model(class_name, repository, inputs=padded_text):
    return checkpoint(class_name, repository, inputs, dynamic_length=True)


def resnet18():
    return timm.create_model("resnet18.a1_in1k", pretrained=True)


transformers.logging.disable_progress_bar()

CASES = {
    "resnet18": Case(resnet18, floats(3, 224, 224), pretrained=True),
    "resnet50": checkpoint("ResNetForImageClassification", "microsoft/resnet-50", pixels(224)),
    "vit": checkpoint("ViTForImageClassification", "google/vit-base-patch16-224", pixels(224)),
    "minilm": language_model("BertModel", "sentence-transformers/all-MiniLM-L6-v2"),
    "gpt2": language_model("GPT2LMHeadModel", "openai-community/gpt2"),
    "smollm2": language_model("LlamaForCausalLM", "HuggingFaceTB/SmolLM2-135M-Instruct"),
    "t5_small": language_model(
        "T5ForConditionalGeneration", "google-t5/t5-small", source_and_target
    ),
    # Whisper takes only 30 seconds of sound.
    "whisper_tiny": checkpoint(
        "WhisperForConditionalGeneration",
        "openai/whisper-tiny",
        spectrograms_and_text(bins=80, frames=3000),
    ),
    "wav2vec2": checkpoint("Wav2Vec2ForCTC", "facebook/wav2vec2-base-960h", waveforms(16000)),
    "detr": checkpoint("DetrForObjectDetection", "facebook/detr-resnet-50", pixels(224)),
}
