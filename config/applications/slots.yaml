position: 5
question: Do clones fill slots as well as regular training, and as BPTT?
task: slots
data: snips
rule: >-
  Every network has the same grid of settings, which is widened until its best values lie inside.
  One seed does the tuning.
margin: 0.01
widen: true
note: >-
  SNIPS (Coucke et al. 2018), made and labelled by Snips, in the split of Goo et al. (2018), whose
  bidirectional LSTM with attention is the target. Elman networks feed back their hidden layer, and
  Jordan networks their output. "Window only" reads the same seven words, and has no feedback.
target: {value: 0.888}
seeds: 10
settings: {vocabulary: 4000}
grids:
  - {learning_rate: [0.0003, 0.001, 0.003]}
conditions:
  clones, Elman: {tuned: true}
  regular, Elman: {tuned: true, models: [regular]}
  BPTT, Elman: {tuned: true, models: [regular], depth: full}
  clones, Jordan: {tuned: true, feedback: output}
  regular, Jordan: {tuned: true, models: [regular], feedback: output}
  BPTT, Jordan: {tuned: true, models: [regular], depth: full, feedback: output}
  window only: {tuned: true, models: [regular], feedback: none}
  commonest tag: {options: {baseline: commonest_tag}}
answers:
  behind: &each
    - With the same feedback, clones do clearly worse than {better}.
    - With the same feedback, clones do clearly better than {worse}.
    - Within the rule's margin, clones do as well as {equivalent}.
    - The test cannot tell clones from {undecided}.
    - "The mean span F1 scores are these: {scores}."
  ahead: *each
  equivalent: *each
  undecided: *each
limits: >-
  "Regular" and BPTT read a batch of 32 sentences at once. Clones are 4 to each of those, and restart
  at its end. The paper's clone at every phase would cost up to nine times as much, and was not run.
  All methods get the same epochs, so clones get more arithmetic.
caption: Tagging the words of spoken requests.
