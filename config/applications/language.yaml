position: 4
question: Do clones model language as well as regular training, and as BPTT?
task: language
data: moby-dick
rule: >-
  Every network has the same grid of settings, which is widened until its best values lie inside.
  One seed does the tuning.
margin: 3
widen: true
note: >-
  Moby Dick, with every fifth chapter held out, in turn for validation and test. All models share
  the 3,000 commonest training words. The target is 10% below the best Katz model's perplexity.
target: {against: Katz n-gram, value: 0.9}
seeds: 3
settings: {iterations: 28}
grids:
  - {learning_rate: [0.0003, 0.0009, 0.0027]}
conditions:
  clones: {tuned: true}
  regular: {tuned: true, models: [regular]}
  BPTT: {tuned: true, models: [regular], depth: 8}
  feed-forward: {tuned: true, models: [regular], feedback: none, window: 4}
  Katz n-gram: {options: {baseline: katz}}
  Kneser-Ney n-gram: {options: {baseline: kneser_ney}}
answers:
  behind: &each
    - Clones do clearly worse than {better}.
    - Clones do clearly better than {worse}.
    - Within the rule's margin, clones do as well as {equivalent}.
    - The test cannot tell clones from {undecided}.
    - "The mean test perplexities, where lower is better, are these: {scores}."
  ahead: *each
  equivalent: *each
  undecided: *each
limits: >-
  "Regular" and BPTT read a batch of 64 passages at once. Clones are 4 to each of those, and restart
  at its end. The paper's clone at every phase would cost eight times as much, and was not run. A run takes
  several minutes, so there are only three seeds. All methods get the same 28 epochs, so clones get more
  arithmetic. The differences between the networks are small, and with 14 epochs they lie within the margin.
caption: Predicting the words of chapters that were held out.
