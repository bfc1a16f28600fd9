# As ../slurm, but each training job gets one card and one task.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
set-resources:
  train_model: &device
    gpu: 1
    # Slurm refuses --ntasks-per-gpu beside --cpus-per-task. Without it, a job has one task.
    tasks_per_gpu: 0
  study_condition: *device
