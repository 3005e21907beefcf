"""llama.cpp's side of generation.cpp; worker.hpp describes what it reads and prints.

    llama_worker.py THREADS FOLDER [--tuned]

It writes SmolLM2-135M's shapes with random weights into the folder. Tuned, it reads them into
memory in place of mapping the file, and turns flash attention off.
"""

import ctypes
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import gguf
import llama_cpp as llama
import numpy as np

VOCABULARY, HIDDEN, WIDE, LAYERS, HEADS, KEY_HEADS = 49152, 576, 1536, 30, 9, 3
PROMPT, NEW_TOKENS = 128, 32
TYPES = {"bfloat16": gguf.GGMLQuantizationType.BF16, "int8": gguf.GGMLQuantizationType.Q8_0}


def shapes() -> Iterator[tuple[str, tuple[int, ...]]]:
    keys = HIDDEN // HEADS * KEY_HEADS
    yield from {"token_embd": (VOCABULARY, HIDDEN), "output_norm": (HIDDEN,)}.items()
    layer = {
        "attn_norm": (HIDDEN,),
        "attn_q": (HIDDEN, HIDDEN),
        "attn_k": (keys, HIDDEN),
        "attn_v": (keys, HIDDEN),
        "attn_output": (HIDDEN, HIDDEN),
        "ffn_norm": (HIDDEN,),
        "ffn_gate": (WIDE, HIDDEN),
        "ffn_up": (WIDE, HIDDEN),
        "ffn_down": (HIDDEN, WIDE),
    }
    for index in range(LAYERS):
        yield from ((f"blk.{index}.{name}", shape) for name, shape in layer.items())


def write_model(path: Path, kind: gguf.GGMLQuantizationType) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(VOCABULARY)
    writer.add_context_length(8192)
    writer.add_embedding_length(HIDDEN)
    writer.add_feed_forward_length(WIDE)
    writer.add_block_count(LAYERS)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KEY_HEADS)
    writer.add_layer_norm_rms_eps(1e-5)

    random = np.random.default_rng(0)
    for name, shape in shapes():
        if len(shape) == 1:
            writer.add_tensor(f"{name}.weight", np.ones(shape, np.float32))
        else:
            values = random.standard_normal(shape, np.float32) * 0.02
            writer.add_tensor(f"{name}.weight", gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def make_case(stage: str, weights: str, tuned: bool) -> Callable[[], None]:
    path = Path(sys.argv[2], f"{weights}.gguf")
    if not path.exists():
        write_model(path, TYPES[weights])

    loading, settings = llama.llama_model_default_params(), llama.llama_context_default_params()
    settings.n_threads = settings.n_threads_batch = int(sys.argv[1])
    settings.n_ctx = 256
    if tuned:
        loading.use_mmap = False
        settings.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
    model = llama.llama_model_load_from_file(bytes(path), loading)
    context = llama.llama_init_from_model(model, settings)
    tokens = (llama.llama_token * PROMPT)(*range(PROMPT))

    def run_from(position: int, count: int, times: int) -> None:
        llama.llama_memory_seq_rm(llama.llama_get_memory(context), 0, position, -1)
        for _ in range(times):
            if llama.llama_decode(context, llama.llama_batch_get_one(tokens, count)) != 0:
                sys.exit("llama_worker.py: llama_decode failed")
            llama.llama_synchronize(context)

    run_from(0, PROMPT, 1)
    if stage == "prompt":
        return lambda: run_from(0, PROMPT, 1)
    return lambda: run_from(PROMPT, 1, NEW_TOKENS)


def main() -> None:
    tuned = sys.argv[-1] == "--tuned"
    silence = llama.llama_log_callback(lambda *_: None)
    llama.llama_log_set(silence, ctypes.c_void_p())
    llama.llama_backend_init()
    print("llama.cpp tuned" if tuned else "llama.cpp", flush=True)

    current = None
    for line in sys.stdin:
        calls, *case = line.split()
        if case != current:
            current, work = case, make_case(case[0], case[1], tuned)
        start = time.perf_counter()
        for _ in range(int(calls)):
            work()
        print((time.perf_counter() - start) / int(calls), flush=True)


if __name__ == "__main__":
    main()
