#!/bin/bash
# Runs a Python script on every rank.
#   sbatch python.sbatch words.py plays/ stop-words.txt words.tsv
#SBATCH --account=YOUR_ACCOUNT
#SBATCH --partition=YOUR_PARTITION
#SBATCH --nodes=2
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=1:00:00
#SBATCH --job-name=rankfold
set -euo pipefail

# The Python that has rankfold, in a folder that all nodes share.
python=${PYTHON:-python3}
# Cray's MPI needs plain srun. Set LAUNCH=mpirun where `srun --mpi=list` has no pmix.
if [[ -n ${CRAY_MPICH_DIR:-} ]]; then srun=srun; else srun="srun --mpi=pmix"; fi
read -ra launch <<<"${LAUNCH:-$srun --kill-on-bad-exit}"
# Spills go here. Set NODE_SCRATCH if the site's node-local disk has another name.
export TMPDIR=${NODE_SCRATCH:-${SLURM_TMPDIR:-${TMPDIR:-/tmp}}}
# Otherwise NumPy starts a thread for every core in every rank.
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-${SLURM_CPUS_PER_TASK:-1}}

exec "${launch[@]}" "$python" "$@"
