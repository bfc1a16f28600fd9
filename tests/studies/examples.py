"""Study files for the tests: the shipped ones, and a small one such as a user writes."""

import yaml

from hcp.storage.files import ROOT
from hcp.studies.spec import Application, Study
from hcp.studies.study_file import read_study

SHIPPED = {path.stem: path for path in sorted(ROOT.glob("config/*/*.yaml"))}
OWN_STUDY = {
    "question": "Does <size> matter?",
    "rule": "As for the others.",
    "conditions": {"small": {"momentum": 0}, "large": {}},
    "figure": [{"x": "final_distance", "label": "Distance"}],
}


def read(content):
    return read_study(content, Application if "task" in content else Study)


def shipped(name):
    return read(yaml.safe_load(SHIPPED[name].read_text()))
