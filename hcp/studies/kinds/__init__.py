"""One module for each kind of study. `docs/studies.md` says how to add one.

A module has the class `Measure`, which trains and gives rows, and the function `conclude`, which
applies the rule to all the rows. What a study's file may ask of the kind, and the kind's sentences,
are in `hcp/studies/kinds.toml`. No module here may import `spec`, which reads that file: an edit to
a sentence would then retrain the study.
"""
