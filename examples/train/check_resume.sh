#!/usr/bin/env bash
# check_resume.sh TRAIN [ARGUMENT...]: fails unless a resumed run ends as an unbroken one does.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf -- "$folder"' EXIT

"$@" --seed 5 --epochs 3 --checkpoint "$folder/unbroken"
"$@" --seed 5 --epochs 1 --checkpoint "$folder/resumed"
"$@" --epochs 3 --checkpoint "$folder/resumed" | grep 'Resuming after epoch 1'
cmp "$folder/unbroken" "$folder/resumed"
