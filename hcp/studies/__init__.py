"""Studies. Each is a file in `config/studies`, and names one module here as its `kind`.

A kind has three functions:
- `task(condition, settings, corpus)` gives the text to train on and the final settings;
- `measure(trial)` gives the rows that one trained seed adds to the table;
- `conclude(table, study)` gives a summary table and the answer, by the study's rule.
Its `RECALL` says whether training should recall after every sweep.
A kind that is tuned also has `merit(trial)`, of which more is better.
"""
