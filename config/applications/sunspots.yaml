position: 1
question: Do clones forecast a series as well as ordinary training?
task: series
data: sunspots
rule: >-
  Every network has the same grid of settings, which is widened until its best values lie inside.
margin: 1
widen: true
note: >-
  Yearly sunspot numbers, 1700 to 2008 (Royal Observatory of Belgium, through statsmodels), one year
  ahead. The target is the autoregression's error.
target: {against: autoregression, value: 1}
seeds: 10
settings: {column: SUNACTIVITY}
grids:
  - {learning_rate: [0.001, 0.003, 0.01, 0.03], window: [1, 3, 9], noise: [0, 0.1]}
conditions:
  clones: {tuned: true}
  circular clones: {tuned: true, ends: circular, clones: all}
  regular: {tuned: true, models: [regular]}
  BPTT: {tuned: true, models: [regular], depth: full}
  last value: {options: {baseline: last_value}}
  autoregression: {options: {baseline: autoregression}}
answers:
  behind:
    - "No: clones do clearly worse than {better}."
    - The test cannot tell them from {undecided}.
    - &scores "The mean test errors are these: {scores}."
  ahead: ["Yes, and better.", *scores]
  equivalent: ["Yes, within the rule's margin.", *scores]
  undecided: ["The test cannot tell.", *scores]
limits: >-
  The test has only 47 years. "Regular" and BPTT read a batch of 4 passages at once. Clones are 8 to
  each of those, and restart at its end. Circular clones are the paper's: one at every phase. All
  methods get the same epochs, so clones get more arithmetic.
figure:
  - {x: validation, label: Validation error}
  - {x: test, label: Test error}
