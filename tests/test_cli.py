import io
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
import unicodedata
from pathlib import Path

import numpy as np
import pytest

import hcp
from hcp.cli import main
from tests.test_api import VERSION_1

TEXT = "Été à Москва,\n東京 שלום!\n"
LEARNS = ["--iterations=200", "--hidden=48", "--sigmoid-offset=0", "--device=cpu"]


def test_train_and_recall_in_an_ascii_locale(tmp_path):
    saved = "\ufeff" + unicodedata.normalize("NFD", TEXT).replace("\n", "\r\n")
    (tmp_path / "mon été.txt").write_bytes(saved.encode())

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "hcp", *arguments], cwd=tmp_path, check=True,
            capture_output=True, env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"},
        )  # fmt: skip

    trained = run("train", "mon été.txt", "-o", "model", *LEARNS)
    assert b"edit distance 0" in trained.stderr
    assert not trained.stdout
    assert run("recall", "model").stdout == TEXT.encode()
    prompt = unicodedata.normalize("NFD", TEXT[:12])
    assert run("recall", "model", "--prompt", prompt, "--length=15").stdout == TEXT[:15].encode()


def test_only_force_replaces_a_file_of_another_kind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("thesis.txt", "notes.txt"):
        Path(name).write_text("2 3\nmine")
    shutil.copy(VERSION_1 / "language.npz", "words")
    export = ["apply", "words", "--export-embeddings"]
    assert main([*export, "words", "--force"]) == main([*export, "notes.txt"]) == 1
    assert main(["apply", "words", "notes.txt", "--export-embeddings", "notes.txt", "--force"]) == 1
    assert Path("notes.txt").read_text() == "2 3\nmine"
    assert main([*export, "notes.txt", "--force"]) == main([*export, "notes.txt"]) == 0

    train = ["train", "moby-dick", "--model=ngram", "-o", "thesis.txt"]
    assert main([*train, "--force"]) == main(train) == 0


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_recall_into_a_full_disk_fails(tmp_path, unbuffered):
    with (tmp_path / "out").open("wb") as out:
        done = subprocess.run(
            [sys.executable, "-Bm", "hcp", "recall", VERSION_1 / "ngram-0.npz", "--length=999"],
            stdout=out, stderr=subprocess.PIPE, env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)), check=False,
        )  # fmt: skip
    assert (done.returncode, done.stderr) == (1, b"hcp: Cannot write the output: File too large.\n")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_bytes(TEXT.encode())
    return tmp_path


@pytest.mark.parametrize(
    ("words", "frozen", "monitors"),
    [
        ("--frozen a.txt", True, True),
        ("a.txt --frozen true --monitors=false", True, False),
        ("--no-monitors a.txt --frozen 0", False, False),
    ],
)
def test_a_yes_or_no_option_needs_no_value_and_still_takes_one(folder, words, frozen, monitors):
    assert main(["train", *words.split(), "--iterations=1"]) == 0
    settings = hcp.load("a.npz").settings
    assert (settings.frozen, settings.monitors) == (frozen, monitors)


def test_the_default_output_replaces_nothing_and_the_rate_follows_the_optimiser(folder):
    for optimiser in ("momentum", "adam"):
        assert main(["train", "a.txt", "--iterations=1", "--optimizer", optimiser]) == 0
    rates = [hcp.load(name).settings.learning_rate for name in ("a.npz", "a.model.npz")]
    assert rates == [1, 0.003]


def test_a_bare_resume_asks_which_of_two_models_it_means(folder, capsys):
    train = ["train", "a.txt", "--iterations=1", "--hidden=4"]
    assert main(train) == main(train) == 0
    assert main(["train", "a.txt", "--resume", "--iterations=2"]) == 1
    assert "a.model.npz, a.npz" in capsys.readouterr().err
    Path("a.npz").unlink()
    assert main(["train", "a.txt", "--resume", "--iterations=2"]) == 0
    assert len(hcp.load("a.model.npz").loss) == 2

    assert main(["train", "a.txt", "--weights", "a.model.npz", "--iterations=1"]) == 0
    assert hcp.load("a.npz").settings.hidden == 4
    assert main([*train, "--weights", "a.npz", "-o", "a.npz"]) == 1


def test_an_edited_figure_or_export_is_kept(folder):
    inspect = ["inspect", "a.npz", "a.txt", "--figure", "a.svg"]
    export = ["apply", str(VERSION_1 / "language.npz"), "--export-embeddings", "a.vec"]
    for seed in "01":
        assert main(["train", "a.txt", "--iterations=1", "-o", "a.npz", "--seed", seed]) == 0
        assert main(inspect) == main(export) == 0
    assert not list(folder.glob("*.kept*"))

    edited = {path.suffix: path.read_bytes() + b"\n" for path in map(Path, ("a.svg", "a.vec"))}
    for suffix, content in edited.items():
        Path(f"a{suffix}").write_bytes(content)
    assert main(inspect) == main(export) == 0
    assert {path.suffix: path.read_bytes() for path in folder.glob("*.kept*")} == edited


def test_ctrl_c_saves_beside_an_earlier_model_and_resuming_gives_the_same_bits(folder):
    train = ["train", "a.txt", "--hidden=8", "--device=cpu"]
    assert main([*train, "--iterations=1"]) == 0
    with subprocess.Popen(
        [sys.executable, "-m", "hcp", *train, "-o", "a.npz", "--iterations=900000"],
        stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # fmt: skip
        next(line for line in process.stderr if b"sweep 1/" in line)
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        assert b"--resume a.unfinished.npz" in process.communicate()[1]
    assert (process.returncode, len(hcp.load("a.npz").loss)) == (130, 1)

    assert main(["train", "a.txt", "--resume"]) == main([*train, "-o", "a.npz", "--resume"]) == 1
    total = f"--iterations={len(hcp.load('a.unfinished.npz').loss) + 2}"
    assert main(["train", "a.txt", "--resume", "a.unfinished.npz", total]) == 0
    assert main([*train, total, "-o", "whole"]) == 0
    assert np.array_equal(hcp.load("a.unfinished.npz").loss, hcp.load("whole").loss)


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (TEXT, "perfect."),
        ("\ufeff" + TEXT, "byte order mark was dropped."),
        (unicodedata.normalize("NFD", TEXT), "accents were composed."),
        (TEXT.replace("\n", "\r"), "line ends became LF."),
    ],
    ids=range(4),
)
def test_memorise_says_what_reading_changed(folder, caplog, saved, said):
    Path("a.txt").write_bytes(saved.encode())
    assert main(["memorise", "a.txt"]) == 0
    assert caplog.messages[-1].endswith(said)


def test_standard_input_is_named_as_such_in_an_error(folder, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"")))
    assert main(["train", "-"]) == 1
    assert capsys.readouterr().err == "hcp: The corpus '-' is empty.\n"


def test_a_model_of_tokens_is_recalled_and_described(folder, capsys):
    hcp.memorise(list(range(100, 115))).save("model")
    assert main(["recall", "model", "--prompt", "100 101", "--length=4"]) == 0
    assert capsys.readouterr().out == "100 101 102 103\n"
    for name in ("model", *VERSION_1.glob("[cln]*.npz")):
        assert main(["info", str(name)]) == 0
    printed = capsys.readouterr().out
    assert "from `hcp memorise`\ntrained on: 15 symbols" in printed
    assert "task: language" in printed


def test_help_names_the_targets_and_the_defaults(capsys):
    for command in ("run", "fit"):
        with pytest.raises(SystemExit):
            main([command, "--help"])
    run, fit = (" ".join(part.split()) for part in capsys.readouterr().out.split("usage:")[1:])
    assert "study_NAME" in run
    assert len(run) < 1500
    assert "Epochs. (default: series 300, sound 1000," in fit


def test_bash_completes_commands_and_options(capsys):
    assert main(["completion", "bash"]) == 0
    script = capsys.readouterr().out
    for words, expected in (("hcp mem", "memorise"), ("hcp train --lear", "--learning-rate")):
        ask = f"COMP_WORDS=({words}); COMP_CWORD={len(words.split()) - 1}; _shtab_hcp"
        command = ["bash", "-c", f'{script}\n{ask}; echo "${{COMPREPLY[@]}}"']
        assert expected in subprocess.check_output(command, text=True).split()


def test_a_long_run_on_part_of_a_text_says_both_first(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("hcp.training.text.LONG_SECONDS", 0)
    assert (
        main(["train", "moby-dick", "-o", str(tmp_path / "m"), "--iterations=1", "--hidden=4"]) == 0
    )
    assert caplog.text.index("only the first 500") < caplog.text.index("estimated time")
    assert caplog.text.index("estimated time") < caplog.text.index("sweep 1/1")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("train none.txt -o model", "missing"),
        ("train text.txt -o model --prompt 99", "too short"),
        ("train text.txt -o model --learning-rate fast", "`learning_rate`"),
        ("train text.txt -o text.txt", "it is the input"),
        ("train text.txt -o ./text.txt --force", "it is the input"),
        ("train moby-dick -o text.txt", "not a model"),
        ("memorise moby-dick --length 50 -o text.txt", "not a model"),
        ("fit series a.csv -o text.txt", "not a model"),
        ("fit language a.txt --embeddings text.txt -o text.txt --force", "it is the input"),
        ("train text.txt -o .", "folder"),
        ("train text.txt -o text.txt/model", "not a writable folder"),
        ("recall text.txt", "no .npz file"),
        ("recall none", "missing"),
    ],
)
def test_an_error_is_one_line_and_loses_nothing(tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_bytes(TEXT.encode())
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [TEXT.encode()]
