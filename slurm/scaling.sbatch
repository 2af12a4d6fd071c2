#!/bin/bash
# Runs one job on all the ranks, then on half as many, and so on down to FEWEST. It checks that the output
# stays the same, and leaves the times and a report of each run in scaling-JOBID/. Give no -o.
# Times are steadier with --exclusive, if the nodes have the memory below for every one of their CPUs.
#   sbatch scaling.sbatch wordcount corpus/
#SBATCH --account=YOUR_ACCOUNT
#SBATCH --partition=YOUR_PARTITION
#SBATCH --nodes=2
#SBATCH --ntasks=64
#SBATCH --mem-per-cpu=2G
#SBATCH --time=2:00:00
#SBATCH --job-name=rankfold-scaling
set -euo pipefail

rankfold=${RANKFOLD:-rankfold}
# Cray's MPI needs plain srun. Set LAUNCH=mpirun where `srun --mpi=list` has no pmix.
if [[ -n ${CRAY_MPICH_DIR:-} ]]; then srun=srun; else srun="srun --mpi=pmix"; fi
read -ra launch <<<"${LAUNCH:-$srun --kill-on-bad-exit}"
# Spills go here. Set NODE_SCRATCH if the site's node-local disk has another name.
# Nodes without a disk spill to $SCRATCH, or else to this job's folder.
export TMPDIR=${NODE_SCRATCH:-${SLURM_TMPDIR:-${TMPDIR:-/tmp}}}

results=scaling-$SLURM_JOB_ID
mkdir -p "$results"

# The first run fills the file cache, so that the others start alike.
"${launch[@]}" -n "$SLURM_NTASKS" "$rankfold" "$@" -o "$results/output.tsv"
printf 'ranks\tseconds\trank_seconds\n' >"$results/times.tsv"
for ((ranks = SLURM_NTASKS; ranks >= ${FEWEST:-1} && ranks > 0; ranks /= 2)); do
  "${launch[@]}" -n "$ranks" "$rankfold" "$@" -o "$results/again.tsv" --report "$results/$ranks.json"
  cmp "$results/output.tsv" "$results/again.tsv"
  rm "$results/again.tsv"
  awk -v ranks="$ranks" '$1 == "\"seconds\":" { printf "%d\t%.2f\t%.2f\n", ranks, $2, ranks * $2; exit }' \
    "$results/$ranks.json" >>"$results/times.tsv"
done
cat "$results/times.tsv"
