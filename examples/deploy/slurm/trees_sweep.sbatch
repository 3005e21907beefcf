#!/usr/bin/env bash
# A grid over the number of trees, their depth and the share of features. From the repository's root:
#
#   sbatch --wait examples/deploy/slurm/trees_sweep.sbatch TABLE [--model boosted] [OPTION...]
#   jq -s 'map(select(.event == "summary")) | max_by(.mean_accuracy)' trees-*.jsonl
#
# It asks for CPUs. With an XGBoost that has CUDA, give sbatch --gres=gpu:1.
#
#SBATCH --job-name=trees
#SBATCH --array=0-11%4
#SBATCH --cpus-per-task=2
#SBATCH --time=30
#SBATCH --output=trees-%A-%a.jsonl
#SBATCH --error=trees-%A-%a.log
set -euo pipefail
programs=${PROGRAMS:-build/bin}
export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK

# A job that was given a GPU should fail with the reason if it cannot use it.
export DEVSEL_DEVICE=cpu
[[ -z ${SLURM_JOB_GPUS:-} ]] || DEVSEL_DEVICE=cuda

trials=("--trees "{50,200}" --depth "{4,8,12}" --feature-share "{0.5,1})
read -ra trial <<<"${trials[SLURM_ARRAY_TASK_ID]}"

srun "$programs/tabular" --model forest "$@" "${trial[@]}"
