position: 5
question: Which connections matter?
rule: >-
  The paper's settings with 50 clones, and other feedback.
  A condition must reach perfect recall in 80% of seeds. If it does, it is better or worse than the
  reference when the 95% t interval of the paired difference in the share of perfect sweeps
  excludes 0, and otherwise shows no clear difference.
reference: hidden and output
seeds: 10
settings: {clones: 50}
conditions:
  hidden and output: {feedback: both}
  hidden only (Elman): {feedback: hidden}
  output only (Jordan): {feedback: output}
  no feedback: {feedback: none}
  both, but frozen: {frozen: true}
figure:
  - {x: first_perfect, label: First perfect sweep, log: true}
  - {x: share_after, label: Share perfect from then on}
  - {x: final_distance, label: Final edit distance}
