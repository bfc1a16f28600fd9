position: 1
question: Does it forecast a series?
task: series
data: sunspots
rule: >-
  Every network has the same grid of settings. The first seed chooses among them, and each seed its
  best epoch, on the validation data. The test data are scored once. A method is better or worse than
  the clones when the 95% t interval of the paired difference excludes 0. BPTT is backpropagation
  through time.
note: >-
  Yearly sunspot numbers, 1700 to 2008 (Royal Observatory of Belgium, through statsmodels), one year
  ahead. The target is the autoregression's error.
target: {against: autoregression, value: 1}
seeds: 5
settings: {column: SUNACTIVITY}
grids:
  - {learning_rate: [0.001, 0.003, 0.01, 0.03], window: [1, 3, 9], noise: [0, 0.1]}
conditions:
  clones: {tuned: true}
  regular: {tuned: true, models: [regular]}
  BPTT: {tuned: true, models: [regular], depth: full}
  last value: {options: {baseline: last_value}}
  autoregression: {options: {baseline: autoregression}}
figure:
  - {x: validation, label: Validation error}
  - {x: test, label: Test error}
