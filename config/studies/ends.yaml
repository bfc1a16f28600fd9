position: 10
question: Does non-circular indexing work equally well?
rule: >-
  50 clones, with the paper's settings and then tuned. At the text's end a clone wraps around, drops
  out of the sweep, or restarts with a zeroed state.
  The controls look the text up in a table, which in one of them has a wrong character.
reference: circular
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
  circular: {ends: circular}
  drop out: {ends: drop}
  restart: {ends: restart}
  table of the text: {trainer: "hcp.studies.controls:by_heart", options: {control: positive}}
  table with one slip:
    {trainer: "hcp.studies.controls:by_heart", grid: {slips: [1]}, options: {control: negative}}
answers:
  all: &each
    - Wrapping around does worse than {better}.
    - Within the rule's margin, wrapping around does as well as {equivalent}.
    - Wrapping around does better than {worse}.
    - The rule cannot tell wrapping around from {undecided}.
    - Recall is not reliably perfect with {failing}.
  some: *each
  unclear: *each
  none: *each
limits: >-
  The paper does not say what its non-circular clones do, so both endings are our guesses.
caption: The share of 100 sweeps after which recall is perfect, for each ending.
