"""Each task learns a problem with a known answer, through the API and the command line."""

import contextlib
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score

import hcp
from hcp.backends.operations import NO_TARGET, TARGET
from hcp.cli import main
from hcp.data.readers.sound import Sound, read_sound
from hcp.settings import Settings
from hcp.tasks import baselines, slots, sound
from hcp.tasks.fitting import setup_of
from hcp.tasks.language import LanguageModel
from hcp.tasks.registry import TASKS, unused_keys
from hcp.tasks.series import Forecaster

WAVE = 100 + 30 * np.sin(np.arange(220) * 0.5)
CYCLE = "one two three four five six . "


@pytest.fixture
def command(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(line.split()) == status
        captured = capsysbinary.readouterr()
        return captured.err if status else captured.out

    return run


def test_a_series_is_continued(command, tmp_path):
    (tmp_path / "a.csv").write_text(
        "t,v\n" + "".join(f"{t},{v}\n" for t, v in enumerate(WAVE[:200]))
    )
    command("fit series a.csv -o model --column v --noise 0.01 --learning-rate 0.01")
    printed = np.array(command("apply model --steps 10").split(), float)
    np.testing.assert_allclose(printed, WAVE[200:210], atol=4)
    assert command("apply model a.csv") == command("apply model")
    np.testing.assert_allclose(hcp.load("model").forecast(3, WAVE[:50]), WAVE[50:53], atol=2)
    assert b"hcp apply" in command("recall model", status=1)
    assert b"no embeddings" in command("apply model --export-embeddings e", status=1)


def test_nothing_after_the_training_part_reaches_the_model():
    altered = np.append(WAVE[:154], 1e3 * WAVE[154:])
    one, other = (hcp.fit("series", v, iterations=1, detrend=False) for v in (WAVE, altered))
    assert one.codec["scale"] == other.codec["scale"]
    assert np.array_equal(one.weights["w_hidden"], other.weights["w_hidden"])
    one, other = (Forecaster.prepare(values, Settings()) for values in (WAVE, altered))
    assert one.codec["scale"] == other.codec["scale"]
    assert np.array_equal(one.train.targets, other.train.targets)

    text = CYCLE * 19 + "secret " * 7
    assert "secret" not in LanguageModel.prepare([text], Settings()).codec["words"]


MONTHS = np.arange(132)
GROWING = (100 + 2 * MONTHS) * (1 + 0.2 * np.sin(MONTHS * np.pi / 6) + 0.1 * (MONTHS % 12 == 11))


@pytest.mark.parametrize("dated", [True, False])
def test_a_trend_and_a_season_are_continued(dated):
    noisy = pd.Series(GROWING + np.random.default_rng(0).normal(0, 1, 132))[:120]
    noisy = noisy.set_axis(pd.period_range("2000-01", periods=120, freq="M")) if dated else noisy
    noisy.iloc[[30, 100]] = np.nan
    errors = [
        np.std(
            hcp.fit("series", noisy, detrend=detrend, iterations=50).forecast(12) - GROWING[120:]
        )
        for detrend in (True, False)
    ]
    assert errors[0] < 5 < 15 < errors[1]


def test_a_series_that_turns_negative_late_is_not_taken_in_logarithms():
    values = np.append(np.exp(-np.arange(45) / 9), -np.arange(15))
    assert (hcp.fit("series", values, iterations=2).forecast(2) < -10).all()


@pytest.mark.parametrize(("step", "season"), [("D", 7), ("h", 24), ("W", 52)])
def test_a_season_goes_on_in_phase_from_any_history(step, season):
    random = np.random.default_rng(0)
    times = np.arange(6 * season + 43)
    true = 5 * np.sin(2 * np.pi * times / season) + times / 50
    noisy = pd.Series(true + random.normal(0, 0.1, len(times)))
    noisy = noisy.set_axis(pd.date_range("2020-01-05", periods=len(times), freq=step))[:-12]
    noisy.iloc[[9, -7]] = np.nan
    model = hcp.fit("series", noisy, iterations=1)
    np.testing.assert_allclose(model.forecast(12), true[-12:], atol=0.5)
    np.testing.assert_allclose(model.forecast(12, noisy[2:-3]), true[-15:-3], atol=0.5)
    assert model.forecast(12, noisy).tolist() == model.forecast(12).tolist()


@pytest.mark.parametrize("values", [np.arange(40.0), np.full(40, 7.0), np.zeros(40)])
def test_a_series_without_noise_is_continued(values):
    expected = values[-1] + (values[1] - values[0]) * np.arange(1, 4)
    forecast = hcp.fit("series", values, iterations=30, noise=0).forecast(3)
    np.testing.assert_allclose(forecast, expected, atol=0.05)


def test_only_a_series_that_was_never_negative_is_kept_from_going_below_zero():
    falling = np.arange(60.0, 0, -1) + np.random.default_rng(0).uniform(0, 0.5, 60)
    falling[-1] = 0
    model = hcp.fit("series", falling, iterations=1)
    assert model.forecast(9)[3:].tolist() == model.forecast(9, falling)[3:].tolist() == [0] * 6
    assert model.forecast(9, falling - 1)[-1] < -5
    assert hcp.fit("series", falling - 1, iterations=1).forecast(9)[-1] < -5


def test_a_stored_model_forecasts_without_importing_statsmodels(tmp_path):
    hcp.fit("series", GROWING, iterations=1).save(tmp_path / "model")
    program = "import hcp, sys; hcp.load(sys.argv[1]).forecast(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program, tmp_path / "model"]).split()
    assert b"hcp.tasks.series" in modules
    assert b"statsmodels" not in modules


def test_a_missing_value_is_neither_learned_nor_scored():
    def fitted(hidden_value):
        values = np.ma.masked_array(WAVE.copy(), np.arange(220) % 20 == 10)
        values.data[values.mask] = hidden_value
        return hcp.fit("series", values, iterations=20, noise=0)

    one, other = fitted(0), fitted(1e6)
    assert (one.record, one.forecast().tolist()) == (other.record, other.forecast().tolist())

    data = Forecaster.prepare(np.where(np.arange(220) % 20 == 10, np.nan, WAVE), Settings())
    tape = setup_of(data.train, {}, "clones", Settings(), 0).schedule.tape
    assert np.flatnonzero(tape[:, TARGET] == NO_TARGET).tolist() == list(range(9, 153, 20))


def test_a_forecast_is_printed_with_its_dates_and_beside_its_baseline(command, tmp_path, caplog):
    dates = pd.date_range("2010-01-31", periods=120, freq="ME")
    pd.DataFrame({"v": GROWING[:120], "when": dates})[::-1].to_csv(tmp_path / "a.csv", index=False)
    command("fit series a.csv -o model --iterations 3")
    rule = GROWING[90:108] + GROWING[101:119] - GROWING[89:107]
    expected = np.sqrt(np.mean((rule - GROWING[102:120]) ** 2))
    assert f"The baseline (simple rule): {expected:.4g} in the test." in caplog.text
    printed = pd.read_csv(io.BytesIO(command("apply model --steps 2 --dates")))
    assert printed.date.tolist() == ["2020-01-31", "2020-02-29"]
    np.testing.assert_allclose(printed.forecast, GROWING[120:122], rtol=0.03)
    assert command("apply model a.csv --dates") == command("apply model --dates")


SAVED = {
    "series": (5e7 + GROWING, lambda model: model.forecast(5).tolist()),
    "sound": ((500, np.sin(np.arange(99)) / 3), lambda model: model.play().samples.tolist()),
    "classify": (([[1, 2], [0.3, 1]] * 9, [7, 2] * 9), lambda m: m.classify(np.eye(2) * 0.7)),
    "language": ([CYCLE * 20], lambda model: (model.score(CYCLE), model.sample(9))),
    "slots": ([[(["to", "x"], ["O", "U-a"])] * 10], lambda model: model.tag("x to x")),
}


@pytest.mark.parametrize("task", TASKS)
def test_every_task_has_a_baseline_and_answers_alike_after_saving(tmp_path, task):
    data, answer = SAVED[task]
    model = hcp.fit(task, data, iterations=3, hidden=6)
    model.save(tmp_path / "model")
    loaded = hcp.load(tmp_path / "model")
    assert (answer(loaded), loaded.record) == (answer(model), model.record)
    assert f"{model.record['baseline_test']:.4g} in the test" in loaded.scores()


ODD = ["a \ud800", ["\ud800"], np.array(3.0), np.array("a"), np.array(None), None, 2.5, b"a"]
METHODS = {
    "series": lambda m: [m.forecast, lambda x: m.forecast(2, x), lambda x: m.forecast(2, None, x)],
    "sound": lambda m: [m.play],
    "classify": lambda m: [m.classify, lambda x: m.classify([x])],
    "language": lambda m: [
        m.score,
        m.sample,
        lambda x: m.sample(2, x),
        lambda x: m.sample(2, "", x),
    ],
    "slots": lambda m: [m.tag, lambda x: m.tag([x])],
}
WITHIN = {
    "series": lambda x: [
        [x] * 30,
        pd.Series([x] * 30, dtype=object),
        pd.DataFrame({"v": WAVE[:30], "w": pd.Series([x] * 30, dtype=object)}),
    ],
    "sound": lambda x: [(x, np.ones(99)), (500, x), (500, [x] * 99)],
    "classify": lambda x: [(x, [1]), (np.ones((10, 2)), x), (np.ones((10, 2)), [x, "b"] * 5)],
    "language": lambda x: [[x], [x, CYCLE * 9]],
    "slots": lambda x: [[x], [[([x], ["B-a"])] * 10], [[(["a"], [x])] * 10], [[(x, x)] * 10]],
}


@pytest.mark.parametrize("task", TASKS)
def test_a_lone_surrogate_or_a_0d_array_works_or_gives_an_error_of_ours(task, tmp_path):
    small = {"iterations": 1, "hidden": 2}
    model = hcp.fit(task, SAVED[task][0], **small)
    for odd in ODD:
        for data in (odd, *WITHIN[task](odd)):
            with contextlib.suppress(hcp.HcpError):
                fitted = hcp.fit(task, data, **small)
                fitted.save(tmp_path / "model")
                if "embeddings" in fitted.weights:
                    fitted.export_embeddings(tmp_path / "vectors")
        for method in METHODS[task](model):
            with contextlib.suppress(hcp.HcpError):
                method(odd)


def test_a_setting_or_an_option_that_a_task_has_no_use_for_is_refused(command, tmp_path):
    assert unused_keys("series") == {"vocabulary", "embedding", "embeddings"}
    for task, setting in [("series", "vocabulary"), ("sound", "window"), ("slots", "passage")]:
        with pytest.raises(hcp.HcpError, match=f"`{setting}`.*`{task}`"):
            hcp.fit(task, SAVED[task][0], **{setting: 3})
    hcp.fit("slots", SAVED["slots"][0], iterations=1, hidden=2).save("model")
    (tmp_path / "a.txt").write_text("to x")
    assert b"no --steps" in command("apply model a.txt --steps 2", status=1)
    assert b"no --seed" in command("apply model a.txt --seed 2", status=1)


def test_a_script_without_spaces_is_learned_a_character_at_a_time(caplog):
    options = {"hidden": 16, "learning_rate": 0.02, "noise": 0, "batch": 8}
    model = hcp.fit("language", ["春天来了，花都开。" * 150], **options)
    assert "Each of its characters" in caplog.text
    assert sorted(model.codec["words"][2:]) == sorted("春天来了，花都开。")
    assert model.sample(4, "春天来") == "春天来了，花都"


def test_whole_samples_are_scaled_by_their_type():
    samples = np.sin(np.arange(200)) * 0.9
    for one in (
        samples,
        (samples * 2**15).astype(np.int16),
        (samples * 128 + 128).astype(np.uint8),
    ):
        model = hcp.fit("sound", (500, np.c_[one, one]), iterations=1, hidden=4)
        assert model.codec["scale"] == pytest.approx(0.9 / 2**0.5, rel=0.01)


def test_a_text_of_mostly_unknown_words_gets_no_perplexity(command, tmp_path, caplog):
    (tmp_path / "a.txt").write_text(" ".join(f"w{n}" for n in range(200)))
    command("fit language a.txt -o model --vocabulary 5 --iterations 2 --hidden 4")
    assert "Unknown words are 100.0% of the test. Above a half there is no score" in caplog.text
    assert hcp.load("model").record["test"] is None
    assert b"no score" in command("apply model a.txt", status=1)


def test_the_series_baselines_have_their_known_errors():
    data = Forecaster.prepare(WAVE, Settings(window=3))
    ((_, last),) = baselines.last_value(data)
    assert last(data.test).score() == pytest.approx(np.sqrt(np.mean(np.diff(WAVE)[186:] ** 2)))
    errors = [score(data.test).score() for _, score in baselines.autoregression(data)]
    assert errors[1] < 1e-6 < 1 < errors[0]  # a sine is exactly of order 2


def test_the_right_note_out_of_phase_beats_silence_and_so_does_a_faint_one():
    def error(frequency, phase=0, loudness=1):
        played = iter(tone(frequency, phase).targets * loudness)
        return sound.playback_error(lambda _: next(played)[None], tone(440)).score()

    def tone(frequency, phase=0):
        samples = np.sin(2 * np.pi * frequency * np.arange(8000) / 8000 + phase)
        return sound.Synthesiser.prepare((8000, samples), Settings()).test

    assert error(440) == 0
    assert error(440, phase=3) < 0.05 < error(440, loudness=0.1) < error(660) <= 1
    assert error(440, loudness=0) == pytest.approx(1)


def test_a_sound_is_played_back(command, tmp_path):
    time = np.arange(1000) / 2000
    chirp = Sound(2000, np.sin(2000 * time + 1500 * time**2) / 2)
    (tmp_path / "a.wav").write_bytes(chirp.wav())
    command("fit sound a.wav -o model --hidden 64 --learning-rate 0.003")
    (tmp_path / "b.wav").write_bytes(command("apply model"))
    played = read_sound(tmp_path / "b.wav")
    assert played.rate == 2000
    assert np.std(played.samples - chirp.samples) < 0.05


def test_a_label_is_read_at_each_sequences_own_last_step(command, tmp_path):
    random = np.random.default_rng(0)
    lengths, signs = random.integers(1, 6, 60), random.choice([-1, 1], 60)
    padded = np.where(np.arange(5) < lengths[:, None], 1, -50) * signs[:, None]
    labels = np.where(signs > 0, "up", "down")
    np.savez(tmp_path / "a.npz", sequences=padded, labels=labels, lengths=lengths)
    command("fit classify a.npz -o model --hidden 8 --iterations 10")
    assert command("apply model a.npz").decode().split() == labels.tolist()
    model = hcp.load("model")
    assert model.record["test"] == 1
    assert model.classify([[1], [-1, -1, -1]]) == ["up", "down"]
    with pytest.raises(hcp.HcpError, match="1 features"):
        model.classify([[[1, 2]]])


def test_a_language_model_scores_samples_and_shares_its_vectors(command, tmp_path):
    (tmp_path / "a.txt").write_text(CYCLE * 200)
    command("fit language a.txt -o model --hidden 16 --learning-rate 0.02 --noise 0 --batch 8")
    assert float(command("apply model a.txt")) < 1.1
    model = hcp.load("model")
    assert model.score("six five four three") > 10
    assert model.sample(3, "One two") == "one two three four five"
    assert len(command("apply model --steps 7").split()) == 7

    command("apply model --export-embeddings vectors")
    options = {"embeddings": "vectors", "learning_rate": 1e-12, "iterations": 1}
    started = hcp.fit("language", "a.txt", seed=5, **options)
    np.testing.assert_allclose(
        started.weights["embeddings"], model.weights["embeddings"], atol=1e-8
    )


def test_perplexity_is_the_vocabularys_size_for_a_model_that_knows_nothing():
    model = hcp.fit("language", [CYCLE * 20], iterations=1, hidden=4)
    model.weights["w_output"][:] = model.weights["b_output"][:] = 0
    assert model.score("one stranger") == pytest.approx(len(model.codec["words"])) == 9


@pytest.mark.parametrize("feedback", ["hidden", "output"])
def test_a_tagger_uses_context_for_a_word_it_has_never_seen(command, tmp_path, feedback):
    names = ["".join(name) for name in np.random.default_rng(0).choice(list("abcdefgh"), (100, 5))]
    lines = [f"fly O\nto O\n{n} B-to\n\nleave O\n{n[::-1]} B-from\nnow O\n\n" for n in names]
    (tmp_path / "a.conll").write_text("".join(lines))
    command(f"fit slots a.conll -o model --hidden 16 --learning-rate 0.01 --feedback {feedback}")
    (tmp_path / "new.txt").write_text("fly to Oslo\n")
    assert command("apply model new.txt") == b"fly\tO\nto\tO\nOslo\tB-to\n"
    assert hcp.load("model").tag("Leave Oslo now")[1] == ("Oslo", "B-from")


TAGS = st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b", "E-a", "S-b"])


def test_bilou_tags_have_the_spans_of_their_bio_form():
    bilou, bio = "B-a I-a L-a U-a U-a O U-b", "B-a I-a I-a B-a B-a O B-b"
    tally = slots.span_f1(np.array(bilou.split()), np.array(bio.split()), np.array([7]))
    assert tally.score() == 1


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=8), min_size=1, max_size=5))
@pytest.mark.filterwarnings("ignore")
def test_span_f1_agrees_with_seqeval(sentences):
    true, predicted = ([[pair[side] for pair in s] for s in sentences] for side in (0, 1))
    lengths = np.array(list(map(len, sentences)))
    ours = slots.span_f1(np.concatenate(true), np.concatenate(predicted), lengths)
    assert ours.score() == pytest.approx(f1_score(true, predicted))
    if len(sentences) > 1:
        assert ours.left_out()[0] == pytest.approx(f1_score(true[1:], predicted[1:]))


@pytest.mark.parametrize(
    ("task", "data", "options", "words"),
    [
        ("poetry", [], {}, "Unknown task"),
        ("series", [1, 2, 3], {}, "too short"),
        ("series", [np.nan] * 30, {}, "gap"),
        ("series", [1, np.nan, 2] * 30, {}, "over a tenth"),
        ("sound", (8000, np.ones(99)), {}, "480 .0.06 seconds"),
        ("series", WAVE, {"prompt": 3}, "`prompt`"),
        ("series", WAVE, {"column": "v"}, "`column`"),
        ("series", WAVE, {"time": "t"}, "`time`"),
        ("series", WAVE, {"decimal": "comma"}, "`decimal`"),
        ("series", WAVE * 1j, {}, "not a number"),
        ("language", [CYCLE * 9], {"embedding": 3, "embeddings": "a"}, "leave out `embedding`"),
        ("language", [CYCLE * 9 + "\ud800 " * 9], {}, "surrogate"),
        ("series", WAVE, {"model": "ngram"}, "clones or regular"),
        ("series", WAVE, {"optimiser": "momentum", "learning_rate": 1e30, "clip": 0}, "diverged"),
        ("sound", (8000, np.zeros(999)), {}, "silent"),
        ("classify", (np.ones((20, 3)), [0] * 20), {}, "two or more classes"),
        ("classify", (np.ones((20, 3)), None), {}, "`labels`"),
        ("language", ["too few words"], {}, "too short"),
        ("slots", "no such file", {}, "missing"),
    ],
)
def test_bad_input(task, data, options, words):
    with pytest.raises(hcp.HcpError, match=words):
        hcp.fit(task, data, **options)


def test_a_gpu_fit_agrees_with_the_cpu(emulated_gpu):
    scores = [hcp.fit("series", WAVE[:60], iterations=2, device=d).record for d in ("gpu", "cpu")]
    assert scores[0]["device"].startswith("GPU")
    assert scores[0]["test"] == pytest.approx(scores[1]["test"], rel=1e-3)


@pytest.mark.parametrize(
    ("target", "name", "sections", "sounds"),
    [
        ("application_mine", "mine", 1, 0),
        pytest.param("applications", "report", 6, 5, marks=pytest.mark.slow),
    ],
)
def test_the_applications_and_a_users_own_run_at_smoke_size_with_no_download(
    project, target, name, sections, sounds
):
    (project.folder / "my data.csv").write_text("v\n" + "\n".join(map(str, WAVE)))
    own = {"question": "Mine?", "rule": "", "task": "series", "data": "my data.csv"}
    own |= {"conditions": {"clones": {}}, "figure": [{"x": "test", "label": "Error"}]}
    (project.folder / "config/applications").mkdir(parents=True)
    (project.folder / "config/applications/mine.yaml").write_text(yaml.safe_dump(own))
    assert "rule download" not in project.run(target, smoke=True)
    page = (project.folder / f"results/smoke/applications/{name}.html").read_text()
    assert page.count('class="study"') == sections
    assert page.count("<audio") == sounds
