import gzip

import pytest

from skuflow.data import decoding, limits
from skuflow.data.decoding import TextFile, read_text
from skuflow.errors import InputError

TEXT = "title\n朱镕基讲话实录 😊\n华为手机\n"
ENCODINGS = ["utf-8", "utf-8-sig", "gb18030", "utf-16"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_encodings_and_line_ends_give_the_same_text(save, small_blocks, encoding, line_end, name):
    path = save(TEXT.replace("\n", line_end), name, encoding)
    assert read_text(path) == TEXT
    assert "\n".join(TextFile(path).blocks()) + "\n" == TEXT


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_head_may_end_inside_a_character(save, monkeypatch, encoding):
    for size in range(200, 240, 2):
        monkeypatch.setattr(decoding, "HEAD_BYTES", size)
        assert read_text(save(TEXT * 20, encoding=encoding)) == TEXT * 20


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT.encode() + b"\xff" + TEXT.encode("gb18030"), "mixes encodings"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0", "no text file"),
        (gzip.compress(TEXT.encode())[:-9], "cut short"),
    ],
    ids=["mixed", "image", "gzip"],
)
def test_what_is_no_text_is_refused(save, content, cause):
    with pytest.raises(InputError, match=cause):
        read_text(save(content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv cannot be opened"):
        read_text(tmp_path / "gone.csv")


@pytest.mark.parametrize(
    ("limit", "name", "content", "cause"),
    [
        ("LINE_CHARS", "a.csv", "title\n" + "长" * 2000, "a line of more than 1,000"),
        ("FREELY_UNPACKED_BYTES", "a.csv.gz", "title\n" + "\n" * 1_000_000, "200 times its size"),
        ("WHOLE_TEXT_BYTES", "a.json", "[" + '{"title": "华为"},' * 100 + "]", "JSON Lines"),
    ],
    ids=["line", "gzip", "document"],
)
def test_limits(read, monkeypatch, small_blocks, limit, name, content, cause):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=cause):
        read(content, name)
