# Set SBATCH_ACCOUNT and SBATCH_PARTITION to choose an account and a partition; see docs/cluster.md.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
