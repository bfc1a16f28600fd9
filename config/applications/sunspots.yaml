position: 1
question: Do clones forecast a series as well as regular training, and as BPTT?
task: series
data: sunspots
rule: >-
  Every network has the same grid of settings, which is widened until its best values lie inside.
  Three seeds do the tuning.
margin: 1
widen: true
note: >-
  Yearly sunspot numbers, 1700 to 2008 (Royal Observatory of Belgium, through statsmodels), one year
  ahead. The target is the autoregression's error.
target: {against: autoregression, value: 1}
seeds: [3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009]
tuning_seeds: [3000, 3001, 3002]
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
  behind: &each
    - Clones do clearly worse than {better}.
    - Clones do clearly better than {worse}.
    - Within the rule's margin, clones do as well as {equivalent}.
    - The test cannot tell clones from {undecided}.
    - "The mean test errors are these: {scores}."
  ahead: *each
  equivalent: *each
  undecided: *each
limits: >-
  The test has only 47 years. "Regular" and BPTT read a batch of 4 passages at once. Clones are 8 to
  each of those, and restart at its end. Circular clones are the paper's: one at every phase. All
  methods get the same epochs, so clones get more arithmetic.
caption: Forecasting the yearly number of sunspots.
