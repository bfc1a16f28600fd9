position: 3
question: Why do clones work?
kind: load
rule: >-
  Nothing is tuned, and all else is as in the paper. Every condition is looked at after the first sweep that
  ends 16 passes or more after the last look. Eighteen of them cross the clones, the rate and the sigmoid's offset.
  The law was fitted to trial runs on chapters 1 and 2 with up to 256 units. The last four conditions test a
  prediction that was fixed before they first ran: for 1,500 characters of chapter 3 and 320 units, 12
  clones are enough at a rate of 1 and 24 at a rate of 2, within a factor of 1.5.
reference: 16 clones
seeds: [3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009]
settings: {monitors: false, options: {look_every: 16}}
conditions:
  16 clones: {clones: 16, options: {control: positive}}
  one stream that averages 16 steps:
    {models: [regular], depth: 16, backpropagate: false, options: {passes: 1600}}
  one stream at a sixteenth of the rate:
    {models: [regular], learning_rate: 0.0625, options: {passes: 1600}}
  one stream: {models: [regular], options: {passes: 800, control: negative}}
  16 clones at 16 times the rate: {clones: 16, learning_rate: 16, options: {control: negative}}
  125 clones at 16 times the rate: {clones: 125, learning_rate: 16, iterations: 13, options: {control: positive}}
  2 clones, rate 0.25, offset 6: {clones: 2, learning_rate: 0.25, sigmoid_offset: 6, iterations: 400}
  8 clones, rate 0.25, offset 6: {clones: 8, learning_rate: 0.25, sigmoid_offset: 6, iterations: 400}
  32 clones, rate 0.25, offset 6: {clones: 32, learning_rate: 0.25, sigmoid_offset: 6, iterations: 400}
  2 clones, rate 1, offset 6: {clones: 2, learning_rate: 1, sigmoid_offset: 6, iterations: 300}
  8 clones, rate 1, offset 6: {clones: 8, learning_rate: 1, sigmoid_offset: 6}
  32 clones, rate 1, offset 6: {clones: 32, learning_rate: 1, sigmoid_offset: 6}
  2 clones, rate 4, offset 6: {clones: 2, learning_rate: 4, sigmoid_offset: 6, iterations: 300}
  8 clones, rate 4, offset 6: {clones: 8, learning_rate: 4, sigmoid_offset: 6}
  32 clones, rate 4, offset 6: {clones: 32, learning_rate: 4, sigmoid_offset: 6}
  2 clones, rate 0.25, offset 0: {clones: 2, learning_rate: 0.25, sigmoid_offset: 0, iterations: 400}
  8 clones, rate 0.25, offset 0: {clones: 8, learning_rate: 0.25, sigmoid_offset: 0, iterations: 400}
  32 clones, rate 0.25, offset 0: {clones: 32, learning_rate: 0.25, sigmoid_offset: 0, iterations: 400}
  2 clones, rate 1, offset 0: {clones: 2, learning_rate: 1, sigmoid_offset: 0, iterations: 300}
  8 clones, rate 1, offset 0: {clones: 8, learning_rate: 1, sigmoid_offset: 0}
  32 clones, rate 1, offset 0: {clones: 32, learning_rate: 1, sigmoid_offset: 0}
  2 clones, rate 4, offset 0: {clones: 2, learning_rate: 4, sigmoid_offset: 0, iterations: 300}
  8 clones, rate 4, offset 0: {clones: 8, learning_rate: 4, sigmoid_offset: 0}
  32 clones, rate 4, offset 0: {clones: 32, learning_rate: 4, sigmoid_offset: 0}
  chapter 3, 8 clones, rate 1: &unseen
    {start: CHAPTER 3. The Spouter-Inn., length: 1500, hidden: 320, clones: 8, options: {unseen: true}}
  chapter 3, 18 clones, rate 1: {<<: *unseen, clones: 18}
  chapter 3, 16 clones, rate 2: {<<: *unseen, clones: 16, learning_rate: 2, iterations: 50}
  chapter 3, 36 clones, rate 2: {<<: *unseen, clones: 36, learning_rate: 2, iterations: 50}
limits: >-
  The law is for sigmoid units, momentum, English and the paper's budget. In trial runs, texts under 500
  characters and networks with fewer than 6√length hidden units needed more clones, and the
  rate had a ceiling that no number of clones raised: about 4 without the offset, and 32 with it. Predicting
  98% is not yet exact recall. Why the length enters was not tested. A count is blank if some of
  its runs ended before its budget.
caption: Training with clones and with one stream, at several loads.
