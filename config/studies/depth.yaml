position: 6
question: How deep a conflict can be resolved, and is that memory learned?
kind: depth
rule: >-
  A start is a kind of initial weights. In a ring, each unit starts out passing its value to the next.
  A network of 64 units gets 640 passes over the text, and a seed has one text and one set of initial weights
  for all methods. At each level and start, every method chooses from the same grid on three other seeds, with
  the feedback's share of the rate. Backpropagation through time (BPTT) spans the whole text. Levels far beyond
  those at which a method failed in trial runs are left out. The controls are n-grams.
seeds: [3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009]
tuning_seeds: [110, 111, 112]
settings: {hidden: 64, monitors: false, tuned: true, options: {passes: 640}}
cases:
  &paper from the paper's weights with an offset of 2: {sigmoid_offset: 2}
  &small from small weights with tanh: {initialisation: glorot, activation: tanh}
  from a ring with tanh: {initialisation: ring, activation: tanh, drive: 0.1}
vary:
  level: [4, 8, 16, 32, 64, 128, 256, 1024]
exclude:
  - {level: [256, 1024], case: [*paper, *small]}
  - {level: [256, 1024], condition: [BPTT]}
  - {level: [128], case: [*paper]}
  - {level: [128], case: [*small], condition: [clones' output layer, one stream's output layer]}
  - {level: [128, 256, 1024], condition: [8 clones, regular, frozen feedback]}
grids:
  - {optimiser: [adam], learning_rate: [0.001, 0.003, 0.01, 0.03], recurrent_rate: [0.1, 1]}
  - {optimiser: [adam], learning_rate: [0.1, 1], recurrent_rate: [0.1]}
  - {optimiser: [momentum], learning_rate: [0.03, 0.1], recurrent_rate: [0.1, 1]}
conditions:
  8 clones: {clones: 8}
  regular: {models: [regular]}
  BPTT: {models: [regular], depth: full, clip: 1}
  frozen feedback: {clones: 8, frozen: true, recurrent_rate: 1}
  clones' output layer: {clones: 8, reservoir: true, recurrent_rate: 1}
  one stream's output layer: {models: [regular], reservoir: true, recurrent_rate: 1}
  growing n-gram: {trainer: "hcp.studies.controls:growing_ngram", options: {control: positive}}
  n-gram of order 4:
    {trainer: "hcp.studies.controls:growing_ngram", grid: {highest: [4]}, options: {control: negative}}
limits: >-
  Passes are equal, so clones make an eighth of the updates. With frozen feedback the input weights still learn,
  and that too can erase a start's memory. A reach is uncertain by a factor of two, and a deeper level also means
  a longer text. Trial runs chose the starts and the grid, which is not widened. The positive control's
  order grows only to 640, so level 1,024 has none, and a failure there may be the budget's.
caption: >-
  How deep a planted conflict each method resolves in 640 passes, with 10 seeds, from three kinds of initial weights.
  In the pink rows the feedback is fixed, and in two of them only the output layer learns.
