position: 4
question: Does it model language?
task: language
data: moby-dick
rule: >-
  Every network has the same grid of settings. The first seed chooses among them, and each seed its
  best epoch, on the validation data. The test data are scored once. A method is better or worse than
  the clones when the 95% t interval of the paired difference excludes 0. BPTT is backpropagation
  through time.
note: >-
  Moby Dick, with every fifth chapter held out, in turn for validation and test. All models share
  the 3,000 commonest training words. The target is 10% below the best Katz model's perplexity.
target: {against: Katz n-gram, value: 0.9}
seeds: 3
settings: {}
grids:
  - {learning_rate: [0.0015, 0.004, 0.01]}
conditions:
  clones: {tuned: true}
  regular: {tuned: true, models: [regular]}
  BPTT: {tuned: true, models: [regular], depth: 8}
  feed-forward: {tuned: true, models: [regular], feedback: none, window: 4}
  Katz n-gram: {options: {baseline: katz}}
figure:
  - {x: validation, label: Validation perplexity}
  - {x: test, label: Test perplexity}
