position: 13
question: Do the verdicts depend on our guesses?
kind: verdicts
rule: >-
  The whole experiment, with one guess changed at a time. Chance alone can move a verdict by one
  step.
seeds: 10
settings: {models: [clones, regular]}
conditions:
  Defaults: {}
  Offset 0: {sigmoid_offset: 0}
  No momentum: {momentum: 0}
  Glorot's initialisation: {initialisation: glorot}
  LF line ends: {newline: lf}
  Another passage: {start: "CHAPTER 2. The Carpet-Bag."}
answers:
  none: No, every verdict is the same under every guess.
  some: "In part: the verdicts on {steady} are the same under every guess, and those on {moving} are not."
  all: Yes, every verdict changes under some guess.
limits: >-
  With ten seeds, a verdict can still move by one step by chance, so a single change shows little.
caption: Each claim's verdict, with one guess changed at a time.
