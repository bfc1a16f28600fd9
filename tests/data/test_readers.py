import contextlib
import wave

import hypothesis
import numpy as np
import pytest
import soundfile
from hypothesis import strategies as st
from scipy.io import wavfile

from hcp.data.readers.labelled import read_labelled
from hcp.data.readers.series import read_series
from hcp.data.readers.sound import Sound, read_sound
from hcp.data.readers.tagged import read_tagged
from hcp.data.readers.word2vec import read_vectors, write_vectors
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.tasks.language import tokens


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_a_wav_file_of_any_depth_gives_the_same_samples(tmp_path, channels, width):
    def sample(value):
        whole = int(value * 2 ** (8 * width - 1))
        return (
            (whole + 128).to_bytes(1)
            if width == 1
            else whole.to_bytes(width, "little", signed=True)
        )

    frames = [[0.5], [-0.25], [0]] if channels == 1 else [[0.25, 0.75], [-0.5, 0], [0, 0]]
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((channels, width, 8000, 0, "NONE", ""))
        file.writeframes(b"".join(sample(value) for frame in frames for value in frame))
    rate, samples = read_sound(tmp_path / "a.wav")
    assert (rate, samples.tolist()) == (8000, [0.5, -0.25, 0])


def test_a_float_wav_is_read_and_a_cut_one_refused(tmp_path):
    wavfile.write(tmp_path / "a.wav", 8000, np.full(100, 0.5, np.float32))
    assert read_sound(tmp_path / "a.wav").samples.tolist() == [0.5] * 100
    whole = (tmp_path / "a.wav").read_bytes()
    for content in (whole[:-40], whole[:30], b"", b"ID3 an mp3 file"):
        (tmp_path / "a.wav").write_bytes(content)
        with pytest.raises(HcpError, match="WAV"):
            read_sound(tmp_path / "a.wav")


def test_padding_in_an_npz_is_cut_off_and_mistakes_are_refused(tmp_path):
    padded, path = np.array([[1, 2], [3, np.nan]]), tmp_path / "a.npz"
    np.savez(path, sequences=padded, labels=["a", "b"], lengths=[2, 1])
    assert [s.tolist() for s in read_labelled(path).sequences] == [[[1], [2]], [[3]]]
    for arrays, words in [
        ({"sequences": padded}, "gap"),
        ({"sequences": padded, "length": [2, 1]}, "`lengths`"),
        ({"sequences": padded, "lengths": [2, 0]}, "1 to 2 steps"),
        ({"sequences": np.array([[1], None], object)}, "pickles"),
        ({"sequences": [["a"]]}, "real numbers"),
    ]:
        np.savez(path, **arrays)
        with pytest.raises(HcpError, match=words):
            read_labelled(path)


def test_conll_and_snips_layouts_agree(saved, tmp_path):
    conll = "-DOCSTART- -X- O\r\n\r\n# id = 1\r\nplay VB O\r\n#1\tNN\tB-x\r\n\r\n\r\nstop VB O"
    saved("play  #1 \nstop\n", "seq.in")
    saved("O B-x\nO\n\n", "seq.out")
    expected = [[(["play", "#1"], ["O", "B-x"]), (["stop"], ["O"])]]
    assert read_tagged(saved(conll), "utf-8") == read_tagged(tmp_path, "utf-8") == expected
    saved("O\nO\n", "seq.out")
    for path, words in [
        (tmp_path, "Line 1.*2 words and 1 tags"),
        (saved("play VB\n", "pos"), "'VB'"),
        (saved("play\n", "bare"), "1 columns"),
        (saved("to O\nin O\nNew York B-x\n", "spaced"), "Line 3.*tabs"),
        (saved("to O O\nOslo B-x O\n", "nested"), "columns 2 and 3.*`column`"),
    ]:
        with pytest.raises(HcpError, match=words):
            read_tagged(path, "utf-8")


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("# text = see B-12\nsee\tO\n#oslo\tB-x\n", None),
        ("# text = see B-12\n# a remark on B-12\nsee O\n#oslo B-x\n", None),
        ("1\tsee\tO\n2\t#oslo\tB-x\n", None),
        ("0 see VB O\n1 #oslo NN B-x\n", None),
        ("O\tsee\nB-x\t#oslo\n", None),
        ("word\ttag\nsee\tO\t\n#oslo\tB-x\n", None),
        ("see VB B-VP O\n#oslo NNP B-NP B-x\n", None),
        ("see\tO\tO\n#oslo\tB-x\tO\n", "2"),
    ],
)
def test_columns_of_tags_in_any_layout(saved, text, column):
    assert read_tagged(saved(text), "utf-8", column) == [[(["see", "#oslo"], ["O", "B-x"])]]


@pytest.mark.parametrize(
    ("text", "words", "named"),
    [
        ("Oslo Bcity\nis O\ncold O\n", ["is", "cold"], "line 1 ('Oslo Bcity')"),
        ("row NN O\n# sym O\n# id = O\n4 CD B-x\n", ["row", "#", "4"], "line 3 ('# id = O')"),
        ("1 row O\n# sym O\n2 4 B-x\n", ["row", "4"], "line 2 ('# sym O')"),
        ("-DOCSTART- O\n\nto O\nRome B-x\n", ["to", "Rome"], "line 1 ('-DOCSTART- O')"),
    ],
)
def test_a_tagged_line_is_read_or_named_in_the_message(saved, caplog, text, words, named):
    ((sentence,),) = read_tagged(saved(text), "utf-8")
    assert sentence[0] == words
    assert f"Passed over {named}." in caplog.text


def test_only_tabs_separate_in_a_file_with_tabs_and_never_a_no_break_space(saved):
    for text, word in (
        ("New York\tU-x\n#\tO", "New York"),
        ("New\xa0York U-x\n# O", "New\xa0York"),
    ):
        assert read_tagged(saved(text), "utf-8") == [[([word, "#"], ["U-x", "O"])]]


@pytest.mark.parametrize("heading", ["", "4 2\n"])
def test_word_vectors_with_or_without_a_heading(saved, heading):
    text = heading + "the\xa0end 9 9\nthe end 8 8\ncat\t0.5\t1\nthe 2 3\n"
    found = read_vectors(saved(text), {"the", "cat"}, "utf-8")
    assert {word: vector.tolist() for word, vector in found.items()} == {
        "cat": [0.5, 1],
        "the": [2, 3],
    }


def test_streamed_and_mu_law_sounds(tmp_path):
    path, samples = tmp_path / "a.wav", np.sin(np.arange(500)) / 2
    soundfile.write(path, samples, 8000, "ULAW")
    np.testing.assert_allclose(read_sound(path).samples, samples, atol=0.02)
    whole = Sound(8000, samples).wav()
    for size in (b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\x00\xf0\xff\x7f", bytes(4)):
        path.write_bytes(whole[:4] + size + whole[8:40] + size + whole[44:])
        np.testing.assert_allclose(read_sound(path).samples, samples, atol=1e-4)


def test_an_rf64_sound_is_read_and_a_cut_one_refused(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.full(500, 0.25), 8000, format="RF64")
    assert read_sound(path).samples.tolist() == [0.25] * 500
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(HcpError, match="cut short"):
        read_sound(path)


WAV = Sound(8000, np.zeros(9)).wav()
READERS = [
    read_sound,
    read_labelled,
    lambda path: read_tagged(path, "utf-8"),
    lambda path: read_vectors(path, {"a", "1"}, "utf-8"),
    lambda path: read_series(path, Settings()),
]
PIECES = ["a", "1", "20", "2020-01-31", "O", "B-x", "year", "month", "e9", *' \t\n\n\n,;."#-/:$Q']


@hypothesis.settings(max_examples=120)
@hypothesis.given(
    st.binary(max_size=60)
    | st.builds(
        lambda at, noise: WAV[:at] + noise + WAV[at + len(noise) :],
        st.integers(0, 44),
        st.binary(max_size=4),
    )
    | st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "".join(pieces).encode())
)
def test_any_bytes_give_a_result_or_an_error_of_ours(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any"
    path.write_bytes(content)
    for read in READERS:
        with contextlib.suppress(HcpError):
            read(path)


def test_words_in_any_script():
    assert tokens("Don’t--e\u0301te\u0301, नमस्ते!") == ["don't", "--", "été", ",", "नमस्ते", "!"]
    assert tokens("下雨，GPU很快。") == ["下", "雨", "，", "gpu", "很", "快", "。"]
    assert tokens("雨がフル ฝนตก 비가 온다") == [*"雨がフルฝนตก", "비가", "온다"]


def test_word_vectors(saved, tmp_path):
    vectors = {"été": np.float32([0.1, -1e-9]), "b": np.float32([3, 4])}
    write_vectors(tmp_path / "out", vectors)
    assert np.array_equal(read_vectors(tmp_path / "out", {"été"}, "utf-8")["été"], vectors["été"])
    cased = saved("3 1\r\nThe 1 \r\nthe 2\r\nTHE 3\r\n")
    assert read_vectors(cased, {"the"}, "utf-8")["the"].tolist() == [2]
    for text, words in [
        ("a\n", "Line 1"),
        ("1 2\na 1\n", "Line 2"),
        ("2 1\na 1\n", "announces"),
        ("1 1\nz 1\n", "none of"),
        ("1 1\na nan\n", "Line 2"),
    ]:
        with pytest.raises(HcpError, match=words):
            read_vectors(saved(text), {"a"}, "utf-8")
