"""Steering and inspecting a run from Python."""

import os
import pty
import subprocess
import sys
import termios

import matplotlib as mpl
import numpy as np
import pytest

import hcp
from hcp.data.symbols import encode
from hcp.engine.weights import initialise
from hcp.tasks.series import Forecaster
from hcp.training.attempt import Attempt
from tests import oracle
from tests.test_api import VERSION_1

TEXT = "in my purse, in my soul"
SMALL = {"hidden": 12, "sigmoid_offset": 1, "device": "cpu"}


@pytest.mark.parametrize(
    "settings", [{}, {"optimiser": "adam", "zeroing": "never", "depth": 3, "recall": True}]
)
def test_a_stopped_run_resumes_from_its_file_to_the_same_bits(tmp_path, settings):
    whole, seen = hcp.train(TEXT, "regular", 4, iterations=7, **SMALL, **settings), []

    def third(run):
        seen.append(run)
        return len(run.loss) == 3

    stopped = hcp.train(TEXT, "regular", 4, iterations=5, callback=third, **SMALL, **settings)
    assert [len(run.loss) for run in seen] == [1, 2, 3]
    stopped.save(tmp_path / "run")
    assert len(hcp.train(TEXT, resume=tmp_path / "run").loss) == 5
    for start in (hcp.load(tmp_path / "run"), seen[0]):
        resumed = hcp.train(TEXT, resume=start, iterations=7, device="cpu")
        assert np.array_equal(resumed.loss, whole.loss)
        assert np.array_equal(resumed.weights["w_hidden"], whole.weights["w_hidden"])
        assert resumed.recalls == whole.recalls


@pytest.mark.parametrize(
    ("text", "change", "words"),
    [
        (TEXT[:12] + TEXT[:11:-1], {}, "the sequence that"),
        (TEXT + "s", {}, "the sequence that"),
        (TEXT, {"hidden": 13}, "`hidden` cannot change"),
        (TEXT, {"seed": 1}, "`seed` cannot change"),
        (TEXT, {"iterations": 1}, "2 already"),
        (TEXT, {"recall": True}, "`recall`"),
    ],
)
def test_what_resuming_cannot_honour_is_refused(text, change, words):
    with pytest.raises(hcp.HcpError, match=words):
        hcp.train(text, resume=hcp.train(TEXT, iterations=2, **SMALL), **change)


def test_a_model_of_version_1_continues_from_its_weights_and_says_so(caplog):
    old = hcp.load(VERSION_1 / "clones-0.npz")
    run = hcp.train(old.recall(), resume=old, iterations=len(old.loss) + 1)
    assert "no optimiser state" in caplog.text
    assert np.array_equal(run.loss[:-1], old.loss)
    assert run.loss[-1].sum() == pytest.approx(old.loss[-1].sum(), rel=0.1)


def test_training_starts_from_a_models_weights_with_a_fresh_optimiser(tmp_path):
    plain = {"momentum": 0, "iterations": 2}  # without momentum, there is no state to lose
    first = hcp.train(TEXT, **SMALL, **plain)
    first.save(tmp_path / "run")
    whole = hcp.train(TEXT, resume=first, iterations=4)
    for weights in (first, tmp_path / "run"):
        assert np.array_equal(hcp.train(TEXT, weights=weights, **plain).loss, whole.loss[2:])

    np.savez(tmp_path / "arrays.npz", **first.weights)
    bare = hcp.train(TEXT, weights=tmp_path / "arrays.npz", **SMALL, **plain)
    assert np.array_equal(bare.loss, whole.loss[2:])
    hcp.train("my soul", weights=first, iterations=1).save(tmp_path / "run")
    assert hcp.load(tmp_path / "run").vocabulary == first.vocabulary


@pytest.mark.parametrize(
    ("text", "change", "words"),
    [
        (TEXT + "!", {}, "Unknown symbol '!'"),
        (TEXT, {"hidden": 13}, "`hidden` = 12"),
        (TEXT, {"initialisation": "glorot"}, "`initialisation`"),
        (TEXT, {"model": "ngram"}, "n-gram"),
        (TEXT, {"resume": "run"}, "only one"),
    ],
)
def test_what_starting_from_weights_cannot_honour_is_refused(text, change, words):
    with pytest.raises(hcp.HcpError, match=words):
        hcp.train(text, weights=hcp.train(TEXT, iterations=1, **SMALL), **change)


@pytest.mark.parametrize(
    ("edit", "error"),
    [
        (lambda run: run.loss.fill(0), ValueError),
        (lambda run: run.weights["w_output"].fill(0), ValueError),
        (lambda run: run.weights.update(b_output=0 * run.weights["b_output"]), hcp.HcpError),
    ],
)
def test_a_callback_cannot_edit_the_run(edit, error):
    with pytest.raises(error, match=r"read-only|cannot change"):
        hcp.train(TEXT, iterations=2, callback=edit, **SMALL)


def test_ctrl_c_keeps_the_work_so_far(monkeypatch):
    def interrupt_third(owner, name):
        calls, method = [], getattr(owner, name)

        def counted(*arguments):
            calls.append(0)
            if len(calls) == 3:
                raise KeyboardInterrupt
            return method(*arguments)

        monkeypatch.setattr(owner, name, counted)

    def third(run):
        if len(run.loss) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as train:
        hcp.train(TEXT, callback=third, **SMALL)
    assert np.array_equal(train.value.run.loss, hcp.train(TEXT, iterations=3, **SMALL).loss)

    interrupt_third(Attempt, "prepare")
    with pytest.raises(hcp.Interrupted) as memorise:
        hcp.memorise(TEXT + "!" * 200 + "?")
    assert len(memorise.value.run.inspect(TEXT)) == len(TEXT) - 1

    interrupt_third(Forecaster, "evaluate")
    with pytest.raises(hcp.Interrupted) as fit:
        hcp.fit("series", np.sin(np.arange(60)))
    assert fit.value.run.record["epoch"] <= 2
    assert np.isfinite(fit.value.run.record["test"])


def test_inspect_and_states_agree_with_the_oracle():
    run, other = hcp.train(TEXT, iterations=20, **SMALL), "my soul, in purse"
    weights = {name: value.astype(float) for name, value in run.weights.items()}
    numbers, one_hot = encode(other, run.vocabulary), np.eye(len(run.vocabulary))
    h, y, steps = np.zeros(12), np.zeros(len(one_hot)), []
    for number in numbers:
        _, h, y = oracle.step(weights, one_hot[number], h, y, 1)
        steps.append((h, y))
    states, outputs = map(np.array, zip(*steps, strict=True))
    np.testing.assert_allclose(run.states(other), states, atol=1e-5)

    table = run.inspect(other)
    assert ("".join(table.symbol), "".join(table.target)) == (other[:-1], other[1:])
    assert table.predicted.tolist() == [run.vocabulary[n] for n in outputs[:-1].argmax(axis=1)]
    assert table.correct.equals(table.predicted == table.target)
    np.testing.assert_allclose(table.loss, -np.log(outputs[table.position, numbers[1:]]), atol=1e-4)
    assert run.inspect("ss ss,").level.tolist() == [1, 2, 0, 1, 2]

    frame = run.to_frame()
    assert np.array_equal(frame.pivot(index="iteration", columns="history").loss, run.loss)
    assert (frame.iteration.min(), frame.history.min()) == (1, 0)


def test_an_ngram_is_inspected_too():
    table = hcp.train("abcabd" * 3, "ngram", order=2).inspect("abcab")
    assert table.correct.tolist()[::2] == [True, True]
    assert table.loss[0] < np.log(2) < table.loss[1]


def test_the_figures_leave_a_users_own_style_alone():
    before, run = dict(mpl.rcParams), hcp.train(TEXT, iterations=3, **SMALL)
    wrong = (~run.inspect(TEXT).correct).sum()
    assert len(run.plot(TEXT).axes[0].patches) == wrong > 0
    assert run.plot()._repr_png_().startswith(b"\x89PNG")
    assert dict(mpl.rcParams) == before


@pytest.mark.parametrize(
    "convert",
    [
        list,
        lambda text: [ord(c) - 100 for c in text],
        lambda text: np.array([ord(c) for c in text], np.uint8),
        lambda text: np.array([c + "<$x" for c in text]),
    ],
    ids=["characters", "integers", "bytes", "tokens"],
)
def test_any_sequence_learns_as_the_text_with_the_same_order_does(tmp_path, convert):
    sequence, plain = convert(TEXT), hcp.train(TEXT, iterations=5, **SMALL)
    hcp.train(sequence, iterations=3, **SMALL).save(tmp_path / "run")
    run = hcp.train(sequence, resume=hcp.load(tmp_path / "run"), iterations=5, device="cpu")
    assert np.array_equal(run.loss, plain.loss)
    assert np.array_equal(run.recall(sequence[:3]), convert(plain.recall(TEXT[:3])))
    assert run.inspect(sequence).symbol.tolist() == list(sequence[:-1])
    run.plot(sequence).savefig(tmp_path / "figure.png")
    recalled = hcp.memorise(sequence).recall()
    assert (type(recalled), np.asarray(recalled).dtype) == (
        type(sequence),
        np.asarray(sequence).dtype,
    )
    assert np.array_equal(recalled, sequence)


@pytest.mark.parametrize("sequence", [[1, "a"], [0.5, 1.5], [True, False], np.eye(2, dtype=int), 7])
def test_what_is_no_sequence_is_refused(sequence):
    with pytest.raises(hcp.HcpError, match="integers or of strings"):
        hcp.train(sequence)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"clones": 5},
        {"ends": "drop"},
        {"ends": "restart"},
        {"zeroing": "staggered"},
        {"zeroing": "never"},
    ],
)
def test_the_papers_network_written_on_the_schedule_gives_the_engines_losses(settings):
    run = hcp.train(TEXT, iterations=3, learning_rate=0.1, **SMALL, **settings)
    one_hot = np.eye(len(run.vocabulary))
    w = {k: v.astype(float) for k, v in initialise(len(one_hot), run.settings, 0).items()}
    v, state, losses = dict.fromkeys(w, 0), np.zeros(12 + len(one_hot)), []
    for sweep in range(3):
        for step in hcp.schedule(encode(TEXT, run.vocabulary), sweep=sweep, **settings):
            u = np.hstack([one_hot[step.inputs], state * ~step.fresh[:, None]])
            h = 1 / (1 + np.exp(1 - u @ w["w_hidden"] - w["b_hidden"]))
            y = np.exp(h @ w["w_output"] + w["b_output"])
            y /= y.sum(axis=1, keepdims=True)
            state, active = np.hstack([h, y]), step.targets >= 0
            losses.append(-np.log(y[active, step.targets[active]]).mean())
            error = (y - one_hot[step.targets]) * active[:, None] / active.sum()
            slope = error @ w["w_output"].T * h * (1 - h)
            for name, g in zip(
                w, (u.T @ slope, slope.sum(0), h.T @ error, error.sum(0)), strict=True
            ):
                v[name] = 0.5 * v[name] + 0.1 * g
                w[name] -= v[name]
    np.testing.assert_allclose(losses, run.loss.ravel(), rtol=1e-4)


def test_a_terminal_gets_a_bar_and_a_pipe_nothing_unasked():
    program = (
        "import hcp, time; hcp.train('ace act', iterations=5, callback=lambda _: time.sleep(0.1))"
    )
    assert not subprocess.run(
        [sys.executable, "-c", program], capture_output=True, check=True
    ).stderr
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 120))
    subprocess.run([sys.executable, "-c", program], stderr=theirs, check=True)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        shown = terminal.read(10_000).decode()
    assert "100%|" in shown
    assert "5/5" in shown
    assert "summed loss" in shown
