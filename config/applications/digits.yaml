position: 3
question: Does it classify sequences?
task: classify
data: digits
rule: >-
  Every network has the same grid of settings. The first seed chooses among them, and each seed its
  best epoch, on the validation data. The test data are scored once. A method is better or worse than
  the clones when the 95% t interval of the paired difference excludes 0. BPTT is backpropagation
  through time.
note: >-
  Handwritten 8x8 digits (E. Alpaydin and C. Kaynak, through scikit-learn), read a row at a step.
target: {value: 0.98}
seeds: 5
settings: {}
grids:
  - {learning_rate: [0.001, 0.003, 0.01], noise: [0.3, 0.6]}
conditions:
  clones: {tuned: true}
  regular: {tuned: true, models: [regular]}
  BPTT: {tuned: true, models: [regular], depth: full}
  logistic regression: {options: {baseline: logistic_regression}}
figure:
  - {x: validation, label: Validation accuracy}
  - {x: test, label: Test accuracy}
