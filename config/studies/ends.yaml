position: 10
question: Does non-circular indexing work equally well?
rule: >-
  50 clones, with the paper's settings and then tuned. At the text's end a clone wraps around, drops
  out of the sweep, or restarts with a zeroed state.
reference: circular
margin: 0.1
seeds: 10
settings: {clones: 50}
vary: {tuned: [false, true]}
labels: {tuned: [with the paper's settings, once tuned]}
tuning_seeds: [100]
widen: true
grids:
  - {optimiser: [momentum], learning_rate: [0.3, 1, 3], sigmoid_offset: [0, 2, 6]}
  - {optimiser: [adam], learning_rate: [0.001, 0.003, 0.01], sigmoid_offset: [0, 2, 6]}
conditions:
  circular: {ends: circular}
  drop out: {ends: drop}
  restart: {ends: restart}
answers:
  all: &each
    - Wrapping around does worse than {better}.
    - Wrapping around does as well as {equivalent}.
    - Wrapping around does better than {worse}.
    - The rule cannot tell wrapping around from {undecided}.
    - Recall is not reliably perfect with {failing}.
  some: *each
  unclear: *each
  none: *each
limits: >-
  The paper does not say what its non-circular clones do, so both endings are our guesses. Tuning had
  one seed.
caption: The share of 100 sweeps after which recall is perfect, for each ending.
figure:
  - {x: share_perfect, label: Share of sweeps with perfect recall, split: tuned}
