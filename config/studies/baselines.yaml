position: 3
question: Is the baseline fair?
kind: baselines
rule: >-
  Regular training, backpropagation through time (BPTT: one stream, 25 steps, clipped at 1) and 50
  clones each choose from the same 42 settings, on two other seeds, once for a budget of 100 sweeps
  and once for 200 GFLOP. The reference is the clones with the same budget.
  A condition must reach perfect recall in 80% of seeds. If it does, it is better or worse than the
  reference when the 95% t interval of the paired difference in the share of perfect sweeps
  excludes 0, and otherwise shows no clear difference.
seeds: 5
settings: {tuned: true, monitors: false}
grids:
  - {optimiser: [momentum], learning_rate: [0.01, 0.03, 0.1, 0.3, 1, 3, 10], sigmoid_offset: [0, 2, 6]}
  - {optimiser: [adam], learning_rate: [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1], sigmoid_offset: [0, 2, 6]}
conditions:
  clones, 100 sweeps: {clones: 50}
  regular, 100 sweeps: {models: [regular]}
  BPTT, 100 sweeps: {models: [regular], depth: 25, clip: 1}
  clones, 200 GFLOP: {clones: 50, options: {gflop: 200}}
  regular, 200 GFLOP: {models: [regular], options: {gflop: 200}}
  BPTT, 200 GFLOP: {models: [regular], depth: 25, clip: 1, options: {gflop: 200}}
figure:
  - {x: first_perfect, label: First perfect sweep, log: true}
  - {x: gflop_to_perfect, label: GFLOP until then, log: true}
  - {x: share_after, label: Share perfect from then on}
  - {x: final_distance, label: Final edit distance}
