import subprocess
import sys

import jsonschema
import pytest
import yaml

from docs.generate import schema
from hcp.errors import HcpError
from hcp.parsing import parse
from hcp.pipeline.folders import results_folder
from hcp.pipeline.plan import read_settings
from hcp.settings import FIELDS, OnlySettings, Settings, limits_of
from hcp.storage.files import ROOT
from hcp.validation import convert, plain


def test_the_config_file_holds_the_defaults_and_fits_the_schema():
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    assert parse(config) == Settings()
    jsonschema.validate(config, schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"hiden": 3}, schema())


def test_strings_from_the_command_line_mean_the_same_as_yaml():
    typed = parse({"seeds": ["1", "10"], "learning_rate": "1e-3", "length": "70", "frozen": "true"})
    assert typed == Settings(seeds=(1, 10), learning_rate=0.001, length=70, frozen=True)


@pytest.mark.parametrize("phrase", ["1851", "007", "a: b", "x #y", "[z]", "true", '"Call', "a=b"])
def test_a_phrase_stays_as_typed(phrase):
    assert read_settings({"start": {"mangled": 1}}, {"start": phrase}, [])[0].start == phrase


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("hidden", 0), ("hidden", 2.5), ("hidden", True), ("learning_rate", "nan"),
        ("sigmoid_offset", float("inf")), ("momentum", 1), ("seeds", 0), ("seeds", []),
        ("seeds", [1, 1]), ("seeds", [-1]), ("seeds", 10**12), ("models", ["lstm"]), ("models", []),
        ("length", "most"), ("length", 10**9), ("depth", 0), ("device", "tpu"), ("start", " "),
        ("encoding", "klingon"), ("encoding", "hex"), ("occurrence", 2), ("iterations", None),
    ],
)  # fmt: skip
def test_a_bad_value_is_refused_by_name(key, value):
    with pytest.raises(HcpError, match=f"`{key}`"):
        parse({key: value})


@pytest.mark.parametrize("key", FIELDS)
def test_the_validator_takes_what_the_schema_takes_and_else_refuses_or_converts(key):
    values = [None, True, -1, 0, 1, 30, 10**9, 10**400, 0.0, 0.5, 40.0, "", "all", "7", {"a": 1}]
    values += [[], [0, 1], [True], ["clones"], ["x"], "adam", "cpu"]
    fits = jsonschema.Draft202012Validator(schema()["properties"][key]).is_valid
    for value in values:
        try:
            converted = plain(convert(key, value, FIELDS[key].type, **limits_of(key)))
        except HcpError:
            assert not fits(value) or value == 10**400
        else:
            assert fits(converted)
            assert converted == value or not fits(value)


def test_one_file_of_weights_means_one_seed_and_excludes_random_ones():
    assert [parse({"weights": path}).seeds for path in ("a.npz", "a-{seed}.npz")] == [1, 10]
    assert parse({"seeds": [2**63 - 1]}).seeds == (2**63 - 1,)
    with pytest.raises(HcpError, match="`drive`"):
        parse({"weights": "a.npz", "drive": 2})


def test_a_setting_that_a_job_was_not_given_has_no_default():
    given = OnlySettings({"hidden": 8, "corpus": "a.txt"}).replace(clones=3)
    assert (given.hidden, given.clones) == (8, 3)
    for read in (lambda: given.momentum, lambda: given.line_end, given.departures):
        with pytest.raises(LookupError, match="not given"):
            read()


def test_names():
    def name(**settings):
        return results_folder(parse(settings)).name

    assert name() == name(seeds=20, device="cpu", newline="crlf", figure_dpi=300) == "paper"
    assert name(hidden=64).startswith("moby-dick-hidden-64-")
    assert name(weights="a.npz") != name(weights="b.npz") != name(hidden=9)
    assert name(corpus="a/text.txt") == name(corpus="./a/text.txt") != name(corpus="b/text.txt")
    assert name(start="a" * 90 + "b") != name(start="a" * 90 + "c")
    assert name(name="my run é") == "my run é"
    for bad in ("published", "Published", "studies", "..", "a/b", "/tmp/x", "{x}", "a\n", ""):
        with pytest.raises(HcpError, match="`name`"):
            name(name=bad)


def test_what_the_snakefile_and_help_import_needs_no_numpy():
    imports = "hcp.cli, hcp.report.figures.captions, "
    imports += "hcp.pipeline.hooks, hcp.pipeline.study_plan"
    check = f"import sys, {imports}; assert not {{'numpy', 'cupy'}} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", check], check=True)
