position: 6
question: Does it learn long-term dependencies?
kind: cue
rule: >-
  One of two cues is followed by identical filler, a question mark, and the cue's answer. A network
  of 32 units gets 300 sweeps over eight episodes. At each gap, each method chooses from the same 42
  settings, on two other seeds. Backpropagation through time (BPTT) spans one episode. A seed solves
  a gap if it gives all 100 answers in new random episodes. A method reaches the largest gap up to
  which 80% of seeds solve every gap. Both controls must reach 100, or the test is broken.
seeds: 5
settings: {hidden: 32, iterations: 300, monitors: false, prompt: 1}
vary: {gap: [1, 2, 5, 10, 20, 50, 100]}
grids:
  - {optimiser: [momentum], learning_rate: [0.01, 0.03, 0.1, 0.3, 1, 3, 10], sigmoid_offset: [0, 2, 6]}
  - {optimiser: [adam], learning_rate: [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1], sigmoid_offset: [0, 2, 6]}
conditions:
  clones: {tuned: true, clones: 50}
  regular: {tuned: true, models: [regular]}
  BPTT: {tuned: true, models: [regular], clip: 1, options: {through_time: true}}
  control (n-gram): {models: [ngram], iterations: 1}
  control (a latch set by hand): {models: [regular], iterations: 1, options: {latch: true}}
figure:
  - {kind: curves, x: gap, y: solved, share: true, log: true, label: Share of seeds that solve it}
  - {x: gap, y: accuracy, log: true, label: Right answers (median and range)}
