position: 2
question: Is the baseline fair?
kind: baselines
rule: >-
  Regular training, backpropagation through time (BPTT: one stream, 25 steps, clipped at 1) and
  clones are tuned alike, on three other seeds. They get either the paper's 100 sweeps, or 600 passes
  over the text, where a sweep of 50 clones is 50 passes.
margin: 0.1
seeds: [3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009]
settings: {tuned: true, monitors: false}
tuning_seeds: [100, 101, 102]
widen: true
grids:
  - {optimiser: [momentum], learning_rate: [0.03, 0.1, 0.3, 1, 3], sigmoid_offset: [0, 2, 6]}
  - {optimiser: [adam], learning_rate: [0.0003, 0.001, 0.003, 0.01], sigmoid_offset: [0, 2, 6]}
conditions:
  50 clones, 100 sweeps: {clones: 50}
  regular, 100 sweeps: {models: [regular]}
  BPTT, 100 sweeps: {models: [regular], depth: 25, clip: 1}
  50 clones, 600 passes: {clones: 50, options: {passes: 600}}
  10 clones, 600 passes: {clones: 10, options: {passes: 600}}
  regular, 600 passes: {models: [regular], options: {passes: 600}}
  BPTT, 600 passes: {models: [regular], depth: 25, clip: 1, options: {passes: 600}}
  table of the text: {trainer: "hcp.studies.controls:by_heart", options: {control: positive}}
  table with one slip:
    {trainer: "hcp.studies.controls:by_heart", grid: {slips: [1]}, options: {control: negative}}
answers:
  unfair: >-
    No: tuned, and with enough passes, regular training also memorises the text, in {regular} seeds. The least
    arithmetic is needed by {cheapest}.
  fair: Yes, as far as we tuned it. Regular training memorises the text in only {regular} seeds.
limits: >-
  Costs are medians until the first perfect recall, in which a seed that never gets
  there counts as dearest. Seconds are on one core, without the recall after each sweep. Methods were
  tuned for their share of perfect sweeps, and not for any one cost. Tuning drops most settings after a quarter
  of the budget, and so can miss one: for a single clone, which is regular training, the study of fewer clones found a better one. The table of the text, and
  the one with a wrong character, are the controls.
caption: >-
  What each tuned method spends until its first perfect recall. A label gives the budget, and a sweep of 50 clones
  is 50 passes. The two tables look the text up, one with a wrong character.
