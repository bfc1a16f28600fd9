position: 7
question: Does it learn long-term dependencies?
kind: cue
rule: >-
  A network of 32 units gets 400 sweeps. Every combination of gap, initial weights and training is
  tuned alike, on three other seeds. Backpropagation through time (BPTT) spans one episode, on 16
  streams.
seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29]
tuning_seeds: [100, 101, 102]
settings: {hidden: 32, iterations: 400, monitors: false}
vary:
  initialisation: [toolbox, orthogonal, ring]
  gap: [2, 5, 10, 20, 50]
labels: {initialisation: [the paper's start, orthogonal, ring]}
widen: true
grids:
  - {optimiser: [adam], learning_rate: [0.001, 0.003, 0.01], activation: [tanh], drive: [0.1, 1]}
  - {optimiser: [adam], learning_rate: [0.003, 0.01, 0.03], activation: [sigmoid], sigmoid_offset: [2]}
  - {optimiser: [momentum], learning_rate: [0.3, 1, 3], activation: [sigmoid], sigmoid_offset: [2]}
conditions:
  regular: {tuned: true, models: [regular], clip: 1}
  16 clones: {tuned: true, clones: 16, clip: 1}
  BPTT: {tuned: true, clones: 16, clip: 1, options: {through_time: true}}
answers:
  always: Yes, from every start clones reliably hold a cue over a gap of {largest}.
  sometimes: >-
    It depends on the initial weights. The longest gap that clones reliably hold is {first} from the
    paper's start, and {best} from {best_start}.
  never:
    - Not reliably.
    - At their best, from {best_start}, clones solve every gap only up to {best}.
    - At a gap of {largest}, clones succeed in at most {seeds} seeds.
    - That gap is reliably solved by {solvers}.
  broken: This test cannot tell, since no trained method reliably holds a cue over a gap of {largest}.
limits: >-
  A failure within 400 sweeps does not show that a method could never learn the gap. When training had
  only gaps of the test's length, no method learned 50. So we added the shorter gaps, after trial runs of
  BPTT. A run that was tuned on one seed was noisy, so this one has three. Each run had new seeds.
  BPTT solved the gaps in both, while which gaps one-step training solves changed much between them.
caption: The share of right answers in new episodes, against the gap between cue and answer.
figure:
  - {kind: curves, x: gap, y: accuracy, split: initialisation, share: true, log: true, chance: 0.5, label: Right answers}
