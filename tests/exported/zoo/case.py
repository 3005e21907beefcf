"""What a registry says about a model."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import nn

from .inputs import VOCABULARY, floats
from .weights import calibrate_batch_norms, randomise

# Sizes under the names that most configurations in transformers accept.
TINY = dict(hidden_size=32, num_hidden_layers=2, num_attention_heads=4, intermediate_size=48)
TOKENS = dict(vocab_size=VOCABULARY, pad_token_id=0, bos_token_id=1, eos_token_id=2)
TINY_TEXT = TINY | TOKENS | dict(max_position_embeddings=64)
TINY_DECODER = TINY_TEXT | dict(num_key_value_heads=2, head_dim=8)
TINY_ENCODER_DECODER = dict(
    d_model=32,
    encoder_layers=2,
    decoder_layers=2,
    encoder_attention_heads=4,
    decoder_attention_heads=4,
    encoder_ffn_dim=48,
    decoder_ffn_dim=48,
)


@dataclass(frozen=True)
class Case:
    """A model and its inputs. The first dimension of every input is dynamic."""

    build: Callable[[], nn.Module]
    inputs: Callable[[int, int], tuple | dict]  # Takes the batch size and the sequence length.
    dynamic_length: bool = False  # Whether the second dimension of every input is dynamic too.
    training: bool = False
    pretrained: bool = False
    randomised: bool = True  # Whether the weights that `build` gives are replaced.
    decomposed: bool = False
    edit: Callable = lambda graph: None  # Changes the exported graph before it is saved.

    def create(self):
        model = self.build()
        if self.randomised and not self.pretrained:
            randomise(model)
            calibrate_batch_norms(model, self.inputs(8, 10))
        return model.train(self.training)


def from_transformers(class_name, inputs, sizes, *, dynamic_length=False, **settings):
    def build():
        import transformers

        model_class = getattr(transformers, class_name)
        config = model_class.config_class(**(sizes | settings))
        config.use_cache = False
        return model_class(config)

    return Case(build, inputs, dynamic_length)


def from_timm(name, size=64, **settings):
    def build():
        import timm

        return timm.create_model(name, num_classes=10, **settings)

    return Case(build, floats(3, size, size))
