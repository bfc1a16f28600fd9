position: 2
question: Do clones memorise a melody as well as regular training, and as BPTT?
task: sound
data: melody
rule: >-
  Every network has the same grid of settings, which is widened until its best values lie inside.
  One seed does the tuning.
margin: 0.05
widen: true
note: >-
  A generated melody of 12 notes, most of which come twice, played back from its first 20 ms. This is
  recall, so nothing is held out. The spectral error is 0 for a perfect playback, and silence has the
  worst, 1. The one-step error is that of each frame, when the true ones before it are given.
seeds: 10
settings: {depth: 1}
grids:
  - {learning_rate: [0.0003, 0.001, 0.003], noise: [0, 0.1]}
conditions:
  clones: {tuned: true}
  circular clones: {tuned: true, ends: circular, clones: all}
  regular: {tuned: true, models: [regular]}
  BPTT: {tuned: true, models: [regular], depth: full}
  last frame: {options: {baseline: last_frame}}
  autoregression: {options: {baseline: frame_autoregression}}
answers:
  behind: &each
    - Clones do clearly worse than {better}.
    - Clones do clearly better than {worse}.
    - Within the rule's margin, clones do as well as {equivalent}.
    - The test cannot tell clones from {undecided}.
    - "The mean spectral errors are these: {scores}."
  ahead: *each
  equivalent: *each
  undecided: *each
limits: >-
  This is memorising: nothing is held out, and a linear autoregression plays it perfectly. It is one short
  melody, chosen to be easy: no network learns a harder one that we tried. Clones are 8
  that restart at its end, and circular clones are the paper's: one at every phase. All methods get
  the same epochs, so clones get more arithmetic.
caption: Playing a melody back from its start.
