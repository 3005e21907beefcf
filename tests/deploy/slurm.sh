#!/usr/bin/env bash
# slurm.sh PROGRAMS TABLE [OPTION...]: submits the recipes to a private Slurm of one node, whose two
# GPUs are simulated. It needs root. The daemons see no network, and end with their namespace.
set -euo pipefail

if (($$ != 1)); then
  exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" "$@"
fi

recipes=$(realpath "$(dirname "$0")/../../examples/deploy/slurm")
PROGRAMS=$(realpath "$1")
table=$(realpath "$2")
shift 2
folder=$(mktemp -d)
trap '(($? == 0)) || tail -n 20 ./*.log; rm -rf -- "$folder"' EXIT
cd "$folder"
export PROGRAMS SLURM_CONF=$folder/slurm.conf

start_slurm() {
  # The resolver finds no name at all while the only address is the loopback one.
  hostname localhost
  ip link set lo up
  ip address add 192.0.2.1/32 dev lo

  mknod gpu0 c 1 3
  mknod gpu1 c 1 5
  echo "Name=gpu File=$folder/gpu[0-1]" >gres.conf
  cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder
SlurmdSpoolDir=$folder
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
GresTypes=gpu
$(slurmd -C | head -n 1) NodeAddr=127.0.0.1 Gres=gpu:2
PartitionName=test Nodes=ALL Default=YES
END
  mungekey --keyfile=munge.key
  munged --foreground --force --key-file=munge.key --socket="$folder/munge.socket" \
    --pid-file=munge.pid --seed-file=munge.seed 2>munged.log &
  timeout 20 sh -c 'until [ -S munge.socket ]; do sleep 0.2; done'
  slurmctld -D 2>slurmctld.log &
  slurmd -D 2>slurmd.log &
  timeout 60 sh -c 'until sinfo --noheader | grep -q idle; do sleep 1; done'
}

submit() {
  timeout 900 sbatch --wait "$recipes/$1" "${@:2}"
}

expect() {
  [[ $2 == "$1" ]] && return
  echo "slurm.sh: expected \"$1\", but got \"$2\"" >&2
  exit 1
}

start_slurm

submit job.sbatch "$table" "$@"
cat tabular-*.log tabular-*.jsonl
expect 1 "$(grep -c '^cuda:[0-9]' tabular-*.log)"
expect '["cuda:0",1]' "$(jq -c 'select(.event == "start") | [.train_device, .threads]' tabular-*.jsonl)"

submit sweep.sbatch "$table" "$@"
jq -sc 'map(select(.event == "summary")) | max_by(.mean_accuracy)' sweep-*.jsonl
expect 9 "$(jq -c 'select(.event == "summary") | [.lr, .hidden]' sweep-*.jsonl | sort -u | wc -l)"

submit trees_sweep.sbatch "$table" "$@"
expect 12 "$(jq -c 'select(.event == "summary" and .model == "forest") |
  [.trees, .depth, .feature_share]' trees-*.jsonl | sort -u | wc -l)"

submit data_parallel.sbatch --limit 64 --batch-size 16 --epochs 1
cat data_parallel-*.log
expect 3 "$(grep -cE '^(Rank 0 of 2 is on cuda:0|Rank 1 of 2 is on cuda:1|epoch 1)' data_parallel-*.log)"

# Each task is shown only its own GPU.
expect '[[0,1],[1,1]]' "$(srun -n 2 --gpus-per-task=1 "$PROGRAMS/device_info" --device cuda --json |
  jq -sc 'map([.launcher.rank, (.gpus | length)]) | sort')"

# A larger request is seen as larger.
expect '[2,2]' "$(srun --gres=gpu:2 -c 2 "$PROGRAMS/device_info" --json |
  jq -c '[.cpu.threads, (.gpus | length)]')"
echo "slurm.sh: passed"
