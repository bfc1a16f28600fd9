"""Studies: questions that are asked in a file, and answered by training and a fixed rule.

`study_file` checks a study's file, and `cells` expands it into jobs. In each job, `trials` tunes
and trains one condition. `results` joins their rows, and answers by the rule of the study's kind.
"""
