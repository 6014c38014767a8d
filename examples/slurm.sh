#!/bin/bash
# One run on every GPU of several nodes: sbatch examples/slurm.sh
# Submitted again, or put back in the queue, it goes on from the last checkpoint, on any number of nodes.
#SBATCH --job-name=knockback
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --time=01:15:00
#SBATCH --requeue
set -euo pipefail

run=runs/bridge  # every node must see this folder, since any of them may become the first rank
first=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)

if [ -e "$run/run.json" ]; then
    words=(resume "$run")
else
    words=(train bridge --minutes 60 --out "$run")
fi

srun torchrun --nnodes "$SLURM_NNODES" --nproc-per-node gpu \
    --rdzv-backend c10d --rdzv-endpoint "$first:29500" --rdzv-id "$SLURM_JOB_ID" \
    -m knockback "${words[@]}"
