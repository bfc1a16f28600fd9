position: 3
question: Do conflicts resolve from short to long?
kind: order
rule: >-
  The texts are the paper's, and for each seed a random one with conflicts planted at levels 2 to
  16. 50 clones have the paper's settings. Regular training and backpropagation through time (BPTT)
  are tuned, for 400 passes.
reference: clones
margin: 0.1
seeds: 10
settings: {monitors: false}
vary: {planted: [false, true]}
labels: {planted: [on the paper's text, on planted texts]}
tuning_seeds: [100]
widen: true
grids:
  - {optimiser: [momentum], learning_rate: [0.03, 0.3, 3], sigmoid_offset: [0, 2, 6]}
  - {optimiser: [adam], learning_rate: [0.0003, 0.001, 0.003], sigmoid_offset: [0, 2, 6]}
conditions:
  clones: {clones: 50}
  staggered clones: {clones: 50, zeroing: staggered}
  regular: {tuned: true, models: [regular], options: {passes: 400}}
  BPTT: {tuned: true, models: [regular], depth: 25, clip: 1, options: {passes: 400}}
answers:
  own: >-
    Shorter conflicts tend to be learned first (correlation {correlation}), and more so by the paper's
    clones than by any other method.
  shared: >-
    Shorter conflicts tend to be learned first (correlation {correlation}), but that is not shown to be
    the clones' doing.
  none: Any order is too weak for the rule (correlation {correlation}).
limits: >-
  One of two rival successors can be right by a guess, before the conflict is resolved, and that weakens
  every correlation. Clones are observed only every 50 passes, and the other methods after each.
caption: >-
  Passes over the text until a position is first predicted rightly, as the median of the positions at
  each conflict level.
figure:
  - {kind: curves, x: level, y: first_right, split: planted, log_y: true, x_label: Conflict level, label: Passes until first right}
