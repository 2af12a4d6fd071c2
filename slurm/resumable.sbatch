#!/bin/bash
# Runs PageRank, or any other job, with a checkpoint. Five minutes before the time limit it saves and goes
# back into the queue, as it does when a node fails, and carries on where it was.
#   sbatch resumable.sbatch pagerank edges/ -o ranks.tsv
#SBATCH --account=YOUR_ACCOUNT
#SBATCH --partition=YOUR_PARTITION
#SBATCH --nodes=2
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=4:00:00
#SBATCH --job-name=rankfold
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

rankfold=${RANKFOLD:-rankfold}
# Cray's MPI needs plain srun. Set LAUNCH=mpirun where `srun --mpi=list` has no pmix.
if [[ -n ${CRAY_MPICH_DIR:-} ]]; then srun=srun; else srun="srun --mpi=pmix"; fi
read -ra launch <<<"${LAUNCH:-$srun --kill-on-bad-exit}"
# Spills go here. Set NODE_SCRATCH if the site's node-local disk has another name.
# Nodes without a disk spill to $SCRATCH, or else to this job's folder.
export TMPDIR=${NODE_SCRATCH:-${SLURM_TMPDIR:-${TMPDIR:-/tmp}}}
# A requeued job keeps its number. To carry on from an earlier job, set CHECKPOINT to its file.
checkpoint=${CHECKPOINT:-rankfold-$SLURM_JOB_ID.h5}
most_restarts=${MOST_RESTARTS:-20}

# Bash runs a trap only between commands, or by cutting `wait` short.
"${launch[@]}" "$rankfold" "$@" --checkpoint "$checkpoint" &
launcher=$!
signalled=false
trap 'signalled=true; kill -USR1 "$launcher" || true' USR1
while kill -0 "$launcher" 2>/dev/null; do wait "$launcher" || true; done
status=0
wait "$launcher" || status=$?

# 75 means saved and stopped. A launcher may report instead how it ended the slower ranks.
if ((status == 75)) || { $signalled && ((status > 128)); }; then
  if ((${SLURM_RESTART_COUNT:-0} < most_restarts)); then
    echo "Requeueing job $SLURM_JOB_ID, to resume from $checkpoint." >&2
    scontrol requeue "$SLURM_JOB_ID"
  else
    echo "Not done after $most_restarts restarts. Submit it again with CHECKPOINT=$checkpoint." >&2
  fi
fi
exit "$status"
