import functools
import hashlib
import http.server
import re
import threading
import unicodedata

import pytest

from hcp.data import book, corpus
from hcp.data.corpus import extract, needs_book
from hcp.data.downloads import Source, fetch
from hcp.errors import HcpError
from hcp.parsing import parse
from hcp.settings import MAX_SYMBOLS, MAX_TEXT

TEXT = "Ça va? 한글, नमस्ते\nשלום 🐋 été\n\tend\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        path = tmp_path / "text"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return extract(parse({"corpus": str(path), **settings}))

    return read


def test_the_papers_text():
    text, truncated = extract(parse({}))
    sha256 = "9a64a7d61d653de26d9e4f4fb148246f3518b266522218ebb846d4b5219e819a"
    assert hashlib.sha256(text.encode()).hexdigest() == sha256
    assert truncated
    assert len(set(extract(parse({"newline": "lf"})).text)) == 41


def test_the_book_is_needed_only_beyond_the_excerpt():
    assert extract(parse({"length": 518})).text.endswith("and br")
    assert not needs_book(parse({"length": 518}))
    assert needs_book(parse({"length": 519}))
    assert needs_book(parse({"start": "Call me"}))
    ebook = f"Contents\nCHAPTER 1. Loomings.\n\n{book.EXCERPT}inging\n\nEnd of Project Gutenberg's"
    text = extract(parse({"length": 600}), ebook.replace("\n", "\r\n").encode()).text
    assert text == f"{book.EXCERPT}inging".replace("\n", "\r\n")


@pytest.mark.parametrize("chunk", [3, 1000])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_however_a_file_is_saved_the_text_is_the_same(
    read, monkeypatch, chunk, form, line_end, mark
):
    monkeypatch.setattr(corpus, "CHUNK", chunk)
    saved = mark + unicodedata.normalize(form, TEXT * 3).replace("\n", line_end)
    assert read(saved) == (TEXT * 3, False)
    assert read(saved, length=20) == (TEXT[:20], True)
    assert read(saved, start="été", occurrence=2, length=13).text == ("été\n\tend\n" + TEXT)[:13]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-16-le"])
def test_another_encoding_needs_the_setting(read, encoding):
    text = "Ça va très bien, merci"
    with pytest.raises(HcpError, match="`encoding`"):
        read(text.encode(encoding))
    assert read(text.encode(encoding), encoding=encoding).text == text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        ("\ufeff", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (b"text and then \0\0\0", "binary"),
        (b"\0 and then some text", "binary"),
        ("eleven char", "too short"),
        ("x" * (MAX_TEXT + 1), "limit of 2,000,000"),
        ("".join(map(chr, range(0x4E00, 0x4E01 + MAX_SYMBOLS))), "vocabulary"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named_in_one_line(read, content, words):
    with pytest.raises(HcpError, match=words) as error:
        read(content, length="all")
    assert "\n" not in str(error.value)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(HcpError, match="missing"):
        extract(parse({"corpus": str(tmp_path / "none")}))
    with pytest.raises(HcpError, match="directory"):
        extract(parse({"corpus": str(tmp_path)}))


def test_only_the_start_of_a_huge_file_is_read(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.write(b"some text " * 100_000)
        file.truncate(2**30)  # zeros, which would be refused as binary if they were read
    assert extract(parse({"corpus": str(tmp_path / "huge")})).text == "some text " * 50


def test_start(read):
    text = "Contents: The (End)\n\nThe\n(End) is near, and then some.\n"
    assert read(text, start="(End) is", prompt=1).text.startswith("(End) is near")
    assert read(text, start="The (End)", occurrence=2).text.startswith("The\n(End) is")
    with pytest.raises(HcpError, match=r"several.*1: line 1.*2: line 3.*`occurrence`"):
        read(text, start="The (End)")
    with pytest.raises(HcpError, match="no match number 1"):
        read(text, start="whale")
    with pytest.raises(HcpError, match="no match number 3"):
        read(text, start="The", occurrence=3)


def test_a_download_is_checked_and_a_local_copy_comes_first(tmp_path):
    (tmp_path / "book.txt").write_bytes(b"whale")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/book.txt"
        source = Source("book.txt", url, hashlib.sha256(b"whale").hexdigest())
        assert fetch(source, None) == b"whale"
        with pytest.raises(HcpError, match=re.escape(url) + ".*checksum"):
            fetch(source._replace(sha256="0"), None)
        server.shutdown()
    with pytest.raises(HcpError, match=r"book\.txt.*`data_dir`"):
        fetch(source, None)
    assert fetch(source, str(tmp_path)) == b"whale"
