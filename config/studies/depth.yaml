position: 6
question: How deep a conflict can be resolved, and by what?
kind: depth
rule: >-
  A network of 64 units gets 640 passes over the text, and each seed has a text of its own. Every
  combination of level, initial weights and training is tuned alike, on three other seeds. Where
  only the output layer learns, 8 clones train it. Backpropagation through time (BPTT) has one
  stream and 25 steps.
seeds: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29]
tuning_seeds: [100, 101, 102]
settings: {hidden: 64, monitors: false, tuned: true, options: {passes: 640}}
vary:
  initialisation: [toolbox, orthogonal, ring]
  level: [4, 16, 64, 256, 1024]
labels: {initialisation: [the paper's start, orthogonal, ring]}
widen: true
grids:
  - {optimiser: [adam], learning_rate: [0.0003, 0.003, 0.03], activation: [sigmoid], sigmoid_offset: [2]}
  - {optimiser: [adam], learning_rate: [0.0003, 0.003, 0.03], activation: [tanh], drive: [0.01, 0.1, 1]}
  - {optimiser: [momentum], learning_rate: [0.03, 0.3, 3], activation: [sigmoid], sigmoid_offset: [2]}
  - {optimiser: [momentum], learning_rate: [0.001, 0.01, 0.1], activation: [tanh], drive: [0.01, 0.1, 1]}
conditions:
  output layer only: {clones: 8, reservoir: true}
  regular: {models: [regular]}
  8 clones: {clones: 8}
  64 clones: {clones: 64}
  BPTT: {models: [regular], depth: 25, clip: 1}
answers:
  start:
    - The initial weights decide it more than the number of clones does.
    - Clones reach level {clones_first} from the paper's start, and {clones_best} from their best.
    - &deepest The deepest level is {deepest}, with {winner}.
  clones: [The number of clones decides it more than the initial weights do., *deepest]
  neither: [The initial weights and the number of clones move the reach equally far., *deepest]
limits: >-
  Tuning also chooses the activation and the input's scale. A chaotic network gets both successors right
  by luck in about one seed of four. The network has a quarter of the paper's units, and a deeper level
  also means a longer text. The design followed a few trial runs. A whole run that was tuned on one seed
  came first, and its tuning was noisy, so this one has three and reports new seeds. Whether one-step
  learning creates memory is decided at level 4 alone, which the output layer alone only just misses. In
  that first run the answer was no.
caption: The share of the two rival successors that are predicted rightly, against the conflict's level.
figure:
  - {kind: curves, x: level, y: accuracy, split: initialisation, share: true, log: true, chance: 0.5, x_label: Conflict level, label: Right successors}
