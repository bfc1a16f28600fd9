position: 2
question: Does it synthesise a sound?
task: sound
data: melody
rule: >-
  Every network has the same grid of settings. The first seed chooses among them, and each seed its
  best epoch, on the validation data. The test data are scored once. A method is better or worse than
  the clones when the 95% t interval of the paired difference excludes 0. BPTT is backpropagation
  through time.
note: >-
  A generated melody of 12 notes, most of which come twice, played back from its first 20 ms. This is recall, so
  nothing is held out, and validation and test are the same. Silence would score 1.
seeds: 3
settings: {depth: 1}
grids:
  - {learning_rate: [0.0001, 0.0003, 0.001, 0.003, 0.01], noise: [0, 0.1]}
conditions:
  clones: {tuned: true}
  regular: {tuned: true, models: [regular]}
  BPTT: {tuned: true, models: [regular], depth: full}
  last frame: {options: {baseline: last_frame}}
  autoregression: {options: {baseline: frame_autoregression}}
figure:
  - {x: validation, label: Validation error}
  - {x: test, label: Test error}
