position: 1
question: Do fewer clones work equally well?
rule: >-
  The paper's settings, with the clones evenly spaced.
  A condition must reach perfect recall in 80% of seeds. If it does, it is better or worse than the
  reference when the 95% t interval of the paired difference in the share of perfect sweeps
  excludes 0, and otherwise shows no clear difference.
reference: 499 clones
seeds: 5
conditions:
  499 clones: {clones: 499}
  250 clones: {clones: 250}
  100 clones: {clones: 100}
  50 clones: {clones: 50}
  20 clones: {clones: 20}
  10 clones: {clones: 10}
  5 clones: {clones: 5}
  2 clones: {clones: 2}
  1 clone: {clones: 1}
figure:
  - {x: first_perfect, label: First perfect sweep, log: true}
  - {x: gflop_to_perfect, label: GFLOP until then, log: true}
  - {x: share_after, label: Share perfect from then on}
  - {x: final_distance, label: Final edit distance}
