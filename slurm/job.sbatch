#!/bin/bash
# Runs any job, and leaves its report in rankfold-JOBID.html.
#   sbatch job.sbatch wordcount corpus/ -o words.tsv
#SBATCH --account=YOUR_ACCOUNT
#SBATCH --partition=YOUR_PARTITION
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=1:00:00
#SBATCH --job-name=rankfold
set -euo pipefail

rankfold=${RANKFOLD:-rankfold}
# Or LAUNCH=mpirun, where `srun --mpi=list` has no pmix.
read -ra launch <<<"${LAUNCH:-srun --mpi=pmix --kill-on-bad-exit}"
# Spills go here. Set NODE_SCRATCH if the site's node-local disk has another name.
export TMPDIR=${NODE_SCRATCH:-${SLURM_TMPDIR:-${TMPDIR:-/tmp}}}

[[ " $* " == *" --report"[\ =]* ]] || set -- "$@" --report "rankfold-$SLURM_JOB_ID.html"
exec "${launch[@]}" "$rankfold" "$@"
