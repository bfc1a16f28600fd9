position: 11
question: Which connections matter?
rule: >-
  50 clones, with the paper's settings and then tuned, and other feedback. The paper's initial
  feedback holds almost no memory, so frozen feedback is also tried from an orthogonal start.
  The controls look the text up in a table, which in one of them has a wrong character.
reference: hidden and output
margin: 0.1
seeds: [3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009]
settings: {clones: 50}
vary: {tuned: [false, true]}
labels: {tuned: [with the paper's settings, once tuned]}
tuning_seeds: [100, 101, 102]
widen: true
grids:
  - {optimiser: [momentum], learning_rate: [0.3, 1, 3], sigmoid_offset: [0, 2, 6]}
  - {optimiser: [adam], learning_rate: [0.001, 0.003, 0.01], sigmoid_offset: [0, 2, 6]}
conditions:
  hidden and output: {feedback: both}
  hidden only: {feedback: hidden}
  output only: {feedback: output}
  no feedback: {feedback: none}
  frozen: {frozen: true}
  frozen orthogonal: {frozen: true, initialisation: orthogonal}
  table of the text: {trainer: "hcp.studies.controls:by_heart", options: {control: positive}}
  table with one slip:
    {trainer: "hcp.studies.controls:by_heart", grid: {slips: [1]}, options: {control: negative}}
answers:
  all: No kind of feedback that we tried does worse than the paper's.
  some: &which The feedback that memorises the text is {reliable}.
  unclear: *which
  none: *which
limits: >-
  Frozen feedback keeps its initial weights, while those from the input and to the output still learn.
  Tuning did not vary the scale of the initial weights.
caption: The share of 100 sweeps after which recall is perfect, for each kind of feedback.
