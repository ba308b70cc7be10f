# Set SBATCH_ACCOUNT and SBATCH_PARTITION to choose an account and a partition; see docs/cluster.md.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
# On sbatch's command line, a shell would expand any $ in a path.
slurm-pass-command-as-script: true
slurm-init-seconds-before-status-checks: 10
