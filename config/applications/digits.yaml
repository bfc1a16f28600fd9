position: 3
question: Do clones classify sequences as well as regular training, and as BPTT?
task: classify
data: digits
rule: >-
  Every network has the same grid of settings, which is widened until its best values lie inside.
  One seed does the tuning.
margin: 0.01
widen: true
note: >-
  Handwritten 8x8 digits (E. Alpaydin and C. Kaynak, through scikit-learn), read a row at a step.
target: {value: 0.98}
seeds: 10
settings: {}
grids:
  - {learning_rate: [0.0003, 0.001, 0.003], noise: [0.3, 0.6]}
conditions:
  clones: {tuned: true}
  circular clones: {tuned: true, ends: circular, clones: all}
  regular: {tuned: true, models: [regular]}
  BPTT: {tuned: true, models: [regular], depth: full}
  logistic regression: {options: {baseline: logistic_regression}}
answers:
  behind: &each
    - Clones do clearly worse than {better}.
    - Clones do clearly better than {worse}.
    - Within the rule's margin, clones do as well as {equivalent}.
    - The test cannot tell clones from {undecided}.
    - "The mean test accuracies are these: {scores}."
  ahead: *each
  equivalent: *each
  undecided: *each
limits: >-
  "Regular" and BPTT read a batch of 16 digits at once. Clones are 8 to each of those, and restart at
  its end. Circular clones are the paper's, and wrap around. All methods get the same epochs, so
  clones get more arithmetic.
caption: Reading handwritten digits a row at a time.
