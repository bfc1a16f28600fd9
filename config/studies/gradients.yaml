position: 7
question: Do gradients vanish?
kind: gradients
rule: >-
  The spectral norm of the Jacobian of the state with respect to an earlier state, along the true
  text: for each seed, the median of five starting points. Clones (50) and regular have the paper's
  settings. Backpropagation through time (BPTT) is tuned as in the study of baselines. The gradient
  vanishes if the 95% interval of the norm at lag 50 lies below 0.01, and does not if it lies above.
seeds: 5
settings: {monitors: false}
grids:
  - {optimiser: [momentum], learning_rate: [0.01, 0.03, 0.1, 0.3, 1, 3, 10], sigmoid_offset: [0, 2, 6]}
  - {optimiser: [adam], learning_rate: [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1], sigmoid_offset: [0, 2, 6]}
conditions:
  clones: {clones: 50}
  regular: {models: [regular]}
  BPTT: {tuned: true, models: [regular], depth: 25, clip: 1}
figure:
  - {kind: curves, x: lag, y: log_norm, where: stage == 'before', title: Before training, label: log10 of the norm}
  - {x: lag, y: log_norm, where: stage == 'after', title: After training, label: ""}
  - {x: lag, y: log_bound, where: stage == 'before', title: Bound before, label: log10 of the bound}
  - {x: lag, y: log_bound, where: stage == 'after', title: Bound after, label: ""}
