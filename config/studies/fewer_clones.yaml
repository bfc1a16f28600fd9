position: 9
question: Do fewer clones work equally well?
rule: >-
  Evenly spaced clones get 100 sweeps, with the paper's settings and then each number tuned.
  The controls look the text up in a table, which in one of them has a wrong character.
reference: 499 clones
margin: 0.1
seeds: [3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009]
vary: {tuned: [false, true]}
labels: {tuned: [with the paper's settings, once tuned]}
tuning_seeds: [100, 101, 102]
widen: true
grids:
  - {optimiser: [momentum], learning_rate: [0.3, 1, 3], sigmoid_offset: [0, 2, 6]}
  - {optimiser: [adam], learning_rate: [0.001, 0.003, 0.01], sigmoid_offset: [0, 2, 6]}
conditions:
  499 clones: {clones: 499}
  100 clones: {clones: 100}
  50 clones: {clones: 50}
  20 clones: {clones: 20}
  5 clones: {clones: 5}
  1 clone: {clones: 1}
  table of the text: {trainer: "hcp.studies.controls:by_heart", options: {control: positive}}
  table with one slip:
    {trainer: "hcp.studies.controls:by_heart", grid: {slips: [1]}, options: {control: negative}}
answers:
  all: Every smaller number does as well as 499 clones.
  some: Within the rule's margin, {as_good} will do as well as 499.
  unclear: No smaller number is shown to do as well as 499 clones.
  none: Every smaller number does worse than 499 clones.
limits: >-
  Every number gets 100 sweeps, so fewer clones also get fewer passes over the text.
  A number that is not shown to do as well may be undecided, and not worse.
caption: The share of 100 sweeps after which recall is perfect, for each number of clones.
