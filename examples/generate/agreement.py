#!/usr/bin/env python3
"""Compares `generate` with transformers in float32, on SmolLM2-135M-Instruct.

    agreement.py build/bin/generate

With bfloat16 weights it must give the same greedy tokens. With 8-bit weights, the mean KL
divergence of its predictions along those answers must be under 0.01.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from chat import model_folder
from transformers import AutoModelForCausalLM, AutoTokenizer

QUESTIONS = [
    "Why is the sky blue?",
    "Write a Python function that reverses a list.",
    "Give me a recipe for pancakes.",
    "Tell a short story about a lighthouse.",
]
NEW_TOKENS = 64


def generate(folder: str, prompts: list[list[int]], *options: str) -> list[list[int]]:
    lines = "".join(" ".join(map(str, prompt)) + "\n" for prompt in prompts)
    output = subprocess.check_output([sys.argv[1], folder, *options], input=lines, text=True)
    return [list(map(int, line.split())) for line in output.splitlines()]


def main() -> None:
    torch.set_grad_enabled(False)
    folder = model_folder("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)

    prompts, answers, prefixes, expected = [], [], [], []
    for question in QUESTIONS:
        message = [{"role": "user", "content": question}]
        prompt = tokenizer.apply_chat_template(message, add_generation_prompt=True)["input_ids"]
        whole = model.generate(torch.tensor([prompt]), max_new_tokens=NEW_TOKENS, do_sample=False)
        prompts.append(prompt)
        answers.append(whole[0, len(prompt) :].tolist())
        prefixes += [whole[0, :end].tolist() for end in range(len(prompt), whole.size(1))]
        expected.append(model(whole).logits[0, len(prompt) - 1 : -1])

    is_same = generate(folder, prompts, "--tokens", str(NEW_TOKENS)) == answers
    print(f"bfloat16: {len(prefixes)} greedy tokens, {'all the same' if is_same else 'DIFFERENT'}")

    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "logits.npy")
        generate(folder, prefixes, "--weights", "int8", "--tokens", "1", "--logits", str(saved))
        ours = torch.from_numpy(np.load(saved)).log_softmax(1)
    theirs = torch.cat(expected).log_softmax(1)
    divergence = (theirs.exp() * (theirs - ours)).sum(1).mean().item()
    print(f"int8: mean KL divergence {divergence:.4f}")
    sys.exit(not (is_same and divergence < 0.01))


if __name__ == "__main__":
    main()
