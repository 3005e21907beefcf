#!/usr/bin/env python3
"""Checks that a port follows its PyTorch twin's losses from the same weights.

The port is stopped half way and resumed, and the twin is not. With --tiny, the twin's losses are
read from twin_losses.json, so that PyTorch is not needed; --record writes them there.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

RECORD = Path(__file__).with_name("twin_losses.json")


def port_losses(command: list[str], steps: int, checkpoint: Path) -> list[float]:
    options = ["--steps", str(steps), "--checkpoint", str(checkpoint)]
    output = subprocess.check_output([*command, *options], text=True)
    return [float(loss) for loss in re.findall(r"loss (\S+)", output)]


def twin_losses(name: str, tiny: bool, steps: int, start: Path) -> list[float]:
    from safetensors.torch import load_file
    from twins import TWINS

    twin = TWINS[name](tiny)
    state = load_file(start)
    twin.model.load_state_dict({key: state["model." + key] for key in twin.model.state_dict()})
    return [round(twin.step(number).item(), 6) for number in range(steps)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="unet, gpt or lstm, in build/bin")
    parser.add_argument("--emulator", nargs="*", default=[], help="what runs a foreign program")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--tiny", action="store_true")
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--steps", type=int, default=30)
    arguments = parser.parse_args()

    name = arguments.program.stem
    tiny = arguments.tiny or arguments.record
    options = ["--device", arguments.device, *["--tiny"] * tiny]
    command = [*arguments.emulator, str(arguments.program), *options]
    recorded = json.loads(RECORD.read_text(encoding="utf-8"))

    with tempfile.TemporaryDirectory() as folder:
        checkpoint = Path(folder, "run.safetensors")
        port_losses(command, 0, checkpoint)
        if arguments.tiny and not arguments.record:
            expected = recorded[name]
        else:
            expected = twin_losses(name, tiny, arguments.steps, checkpoint)
        actual = port_losses(command, len(expected) // 2, checkpoint)
        actual += port_losses(command, len(expected), checkpoint)

    if arguments.record:
        RECORD.write_text(json.dumps({**recorded, name: expected}) + "\n", encoding="utf-8")

    errors = [abs(ours - theirs) / theirs for ours, theirs in zip(actual, expected, strict=True)]
    print(f"{name}: {actual[0]} to {actual[-1]} in {len(actual)} steps, within {max(errors):.1e}")
    # Rounding differences grow as a full-sized model trains.
    sys.exit(not all(error < (1e-4 if tiny else 1e-2) for error in errors))


if __name__ == "__main__":
    main()
