#!/bin/bash
# Runs several jobs in one allocation, each reading what the earlier ones wrote, into chain-JOBID/.
# Replace the steps at the end with your own. These rank a folder of pages and count the links to each.
#   sbatch chain.sbatch site/
#SBATCH --account=YOUR_ACCOUNT
#SBATCH --partition=YOUR_PARTITION
#SBATCH --nodes=2
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=2:00:00
#SBATCH --job-name=rankfold-chain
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

pages=${1:?name a folder of pages}
results=chain-$SLURM_JOB_ID
mkdir -p "$results"

# step OUTPUT COMMAND... An output appears whole or not at all, so a requeued chain skips those that exist.
step() {
  [[ -e $results/$1 ]] || "${launch[@]}" "$rankfold" "${@:2}" -o "$results/$1" --report "$results/$1.html"
}

step links.tsv links "$pages"
step ranks.tsv pagerank "$results/links.tsv"
step incoming.tsv count "$results/links.tsv" --key target
step pages.tsv join "$results/ranks.tsv" "$results/incoming.tsv" --on page=target --how left
