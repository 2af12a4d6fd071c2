#!/bin/bash
# Runs any job, and leaves its report in rankfold-JOBID.html.
#   sbatch job.sbatch wordcount corpus/ -o words.tsv
#SBATCH --account=YOUR_ACCOUNT
#SBATCH --partition=YOUR_PARTITION
#SBATCH --nodes=2
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=1:00:00
#SBATCH --job-name=rankfold
set -euo pipefail

rankfold=${RANKFOLD:-rankfold}
# Cray's MPI needs plain srun. Set LAUNCH=mpirun where `srun --mpi=list` has no pmix.
if [[ -n ${CRAY_MPICH_DIR:-} ]]; then srun=srun; else srun="srun --mpi=pmix"; fi
read -ra launch <<<"${LAUNCH:-$srun --kill-on-bad-exit}"
# Spills go here. Set NODE_SCRATCH if the site's node-local disk has another name.
# Nodes without a disk spill to $SCRATCH, or else to this job's folder.
export TMPDIR=${NODE_SCRATCH:-${SLURM_TMPDIR:-${TMPDIR:-/tmp}}}

[[ " $* " == *" --report"[\ =]* ]] || set -- "$@" --report "rankfold-$SLURM_JOB_ID.html"
exec "${launch[@]}" "$rankfold" "$@"
