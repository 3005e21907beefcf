"""Text models from transformers."""

from .case import TINY_DECODER, TINY_ENCODER_DECODER, TINY_TEXT, TOKENS, from_transformers
from .inputs import padded_text, source_and_target


def text_model(class_name, **settings):
    return from_transformers(class_name, padded_text, TINY_TEXT, **settings)


def grouped_query(class_name, **settings):
    return from_transformers(class_name, padded_text, TINY_DECODER, **settings)


def encoder_decoder(class_name, sizes, **settings):
    return from_transformers(class_name, source_and_target, TOKENS | sizes, **settings)


T5_SIZES = dict(d_model=32, d_kv=8, d_ff=48, num_layers=2, num_heads=4)

CASES = {
    "bert": text_model("BertModel", dynamic_length=True),
    "roberta": text_model("RobertaForSequenceClassification", dynamic_length=True),
    "distilbert": text_model("DistilBertForQuestionAnswering", hidden_dim=48),
    "albert": text_model("AlbertForMaskedLM", embedding_size=16),
    "mpnet": text_model("MPNetModel"),
    "deberta_v2": text_model(
        "DebertaV2Model", relative_attention=True, position_buckets=8, pos_att_type=["p2c", "c2p"]
    ),
    "modernbert": text_model("ModernBertModel", local_attention=8, cls_token_id=1, sep_token_id=2),
    "gpt2": text_model("GPT2LMHeadModel", dynamic_length=True),
    "gpt_neox": text_model("GPTNeoXForCausalLM"),
    "opt": text_model("OPTForCausalLM", ffn_dim=48, word_embed_proj_dim=16),
    "bloom": text_model("BloomForCausalLM"),
    "falcon": text_model("FalconForCausalLM"),
    "llama": grouped_query("LlamaForCausalLM", dynamic_length=True, tie_word_embeddings=True),
    "qwen3": grouped_query("Qwen3ForCausalLM", dynamic_length=True),
    "gemma2": grouped_query("Gemma2ForCausalLM", sliding_window=4, query_pre_attn_scalar=8),
    "phi3": grouped_query("Phi3ForCausalLM"),
    "mixtral": grouped_query("MixtralForCausalLM", num_local_experts=4),
    "qwen2_moe": grouped_query(
        "Qwen2MoeForCausalLM",
        num_experts=4,
        num_experts_per_tok=2,
        moe_intermediate_size=16,
        shared_expert_intermediate_size=32,
    ),
    "mamba": text_model("MambaForCausalLM", state_size=4),
    "t5": encoder_decoder("T5ForConditionalGeneration", T5_SIZES, dynamic_length=True),
    "bart": encoder_decoder(
        "BartForConditionalGeneration", TINY_ENCODER_DECODER, max_position_embeddings=64
    ),
    "marian": encoder_decoder(
        "MarianMTModel", TINY_ENCODER_DECODER, max_position_embeddings=64, decoder_start_token_id=0
    ),
}
