#!/usr/bin/env python3
"""A chat with the `generate` example, through the model's own tokenizer.

    chat.py build/bin/generate HuggingFaceTB/SmolLM2-135M-Instruct --weights int8

The model is a folder or a name on Hugging Face. Further options go to the program.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from huggingface_hub import snapshot_download
from transformers import AutoTokenizer


def model_folder(model: str) -> str:
    wanted = ["*config.json", "tokenizer.json", "*.jinja", "model*.safetensors*"]
    return model if Path(model).is_dir() else str(snapshot_download(model, allow_patterns=wanted))


def tokens_as_they_come(output: IO[str]) -> Iterator[int]:
    digits = ""
    while (letter := output.read(1)) != "\n":
        if not letter:
            sys.exit("chat.py: the program has ended")
        if letter == " ":
            yield int(digits)
        digits = "" if letter == " " else digits + letter


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder = model_folder(sys.argv[2])
    tokenizer = AutoTokenizer.from_pretrained(folder)
    command = [sys.argv[1], folder, "--tokens", "512", *sys.argv[3:]]

    messages: list[dict[str, str]] = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdin and run.stdout
        for question in sys.stdin:
            messages.append({"role": "user", "content": question.strip()})
            prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True)
            print(*prompt["input_ids"], file=run.stdin, flush=True)

            answer, tokens = "", []
            for token in tokens_as_they_come(run.stdout):
                tokens.append(token)
                # A character may take several tokens.
                text = tokenizer.decode(tokens, skip_special_tokens=True).rstrip("\ufffd")
                print(text[len(answer) :], end="", flush=True)
                answer = text
            print()
            messages.append({"role": "assistant", "content": answer})


if __name__ == "__main__":
    main()
