position: 8
question: Is it the growing history that helps, or only the large batch?
rule: >-
  50 clones, with the paper's settings and then tuned. Their states are zeroed together as in the
  paper, each at its own time (staggered), or never. The growing history helps only if both alternatives fail or
  are worse.
  The controls look the text up in a table, which in one of them has a wrong character.
reference: zeroed together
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
  zeroed together: {zeroing: sweep}
  zeroed at staggered times: {zeroing: staggered}
  never zeroed: {zeroing: never}
  table of the text: {trainer: "hcp.studies.controls:by_heart", options: {control: positive}}
  table with one slip:
    {trainer: "hcp.studies.controls:by_heart", grid: {slips: [1]}, options: {control: negative}}
answers:
  all: The batch alone does as well.
  some: The batch alone does as well if its states are {as_good}.
  unclear: The data do not tell whether the growing history helps.
  none: Recall is perfect after more of the sweeps if the history grows.
limits: The share of perfect sweeps rewards speed as well as steadiness.
caption: The share of 100 sweeps after which recall is perfect, for each way of zeroing the clones.
