position: 1
question: Which of the paper's claims hold on 30 new seeds?
kind: verdicts
rule: >-
  The paper's experiment, on 30 seeds that had not been run when this rule was written, judged by the
  unchanged rules of C1 to C9. Beside the verdicts stand other readings of three claims, which change
  no verdict: C1 with soft feedback and with the prompt's positions counted, C2 against a recall of
  blanks, and C5 in the first sweep and with frozen weights. The controls are tables of
  probabilities, whose losses and recalls are built to fit the paper's description, or its opposite.
seeds: [
  2000, 2001, 2002, 2003, 2004, 2005, 2006, 2007, 2008, 2009, 2010, 2011, 2012, 2013, 2014,
  2015, 2016, 2017, 2018, 2019, 2020, 2021, 2022, 2023, 2024, 2025, 2026, 2027, 2028, 2029,
]
conditions:
  The paper's settings: {}
  built as claimed: {trainer: "hcp.studies.controls:as_claimed", options: {control: positive}}
  built the opposite way:
    {trainer: "hcp.studies.controls:as_claimed", grid: {opposite: [true]}, options: {control: negative}}
answers:
  alone:
    - Of {tests} tests of the paper's claims, {held} held, {partly} held in part and {failed} failed.
    - There is too little data to judge {unjudged}.
    - No rule fails a control.
limits: >-
  The rules, and our guesses about what the paper leaves out, followed a few trial runs. Agreement
  with the paper is not independent of them.
caption: >-
  The evidence for each verdict, on 30 seeds. A dot is a seed, the bar is the median with its 95% interval,
  and the dashed line is the value in the claim's main rule, or for C6 no trend. Orange dots are regular
  training's, and blue dots the clones' or a ratio of both.
