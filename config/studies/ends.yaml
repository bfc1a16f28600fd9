position: 2
question: Does non-circular indexing work equally well?
rule: >-
  The paper's settings with 50 clones. At the text's end a clone wraps around, drops out of the
  sweep, or restarts with a zeroed state.
  A condition must reach perfect recall in 80% of seeds. If it does, it is better or worse than the
  reference when the 95% t interval of the paired difference in the share of perfect sweeps
  excludes 0, and otherwise shows no clear difference.
reference: circular
seeds: 10
settings: {clones: 50}
conditions:
  circular: {ends: circular}
  drop out: {ends: drop}
  restart: {ends: restart}
figure:
  - {x: first_perfect, label: First perfect sweep, log: true}
  - {x: share_after, label: Share perfect from then on}
  - {x: final_distance, label: Final edit distance}
