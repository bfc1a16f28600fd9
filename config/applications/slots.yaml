position: 5
question: Does it fill slots?
task: slots
data: snips
rule: >-
  Every network has the same grid of settings. The first seed chooses among them, and each seed its
  best epoch, on the validation data. The test data are scored once. A method is better or worse than
  the clones when the 95% t interval of the paired difference excludes 0. BPTT is backpropagation
  through time.
note: >-
  SNIPS (Coucke et al. 2018), made and labelled by Snips, in the split of Goo et al. (2018), whose
  bidirectional LSTM with attention is the target.
target: {value: 0.888}
seeds: 3
settings: {}
grids:
  - {learning_rate: [0.0007, 0.002, 0.006]}
conditions:
  clones, Elman: {tuned: true}
  regular, Elman: {tuned: true, models: [regular]}
  BPTT, Elman: {tuned: true, models: [regular], depth: full}
  clones, Jordan: {tuned: true, feedback: output}
  regular, Jordan: {tuned: true, models: [regular], feedback: output}
  BPTT, Jordan: {tuned: true, models: [regular], depth: full, feedback: output}
  commonest tag: {options: {baseline: commonest_tag}}
figure:
  - {x: validation, label: Validation span F1}
  - {x: test, label: Test span F1}
