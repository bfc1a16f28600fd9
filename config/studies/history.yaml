position: 4
question: Is it the growing history that helps, or only the large batch?
rule: >-
  The paper's settings with 50 clones, whose states are zeroed together as in the paper, at
  staggered times, or never. The growing history helps only if both alternatives fail or are worse.
  A condition must reach perfect recall in 80% of seeds. If it does, it is better or worse than the
  reference when the 95% t interval of the paired difference in the share of perfect sweeps
  excludes 0, and otherwise shows no clear difference.
reference: zeroed together
seeds: 10
settings: {clones: 50}
conditions:
  zeroed together: {zeroing: sweep}
  zeroed at staggered times: {zeroing: staggered}
  never zeroed: {zeroing: never}
figure:
  - {x: first_perfect, label: First perfect sweep, log: true}
  - {x: share_after, label: Share perfect from then on}
  - {x: final_distance, label: Final edit distance}
