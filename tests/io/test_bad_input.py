"""Bad input gets one DataError that names the cause, and never another exception."""

import gzip
import io
import json
import random
import zipfile
from contextlib import suppress

import pandas as pd
import pytest

from bayescrowd.data import DataError
from bayescrowd.io import FORMATS, read, read_questions

HEADER = "item,annotator,label\n"
GOOD = HEADER + "1,a,x\n1,b,y\n"


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


BAD = {
    "empty": ("", "is empty"),
    "blank": (" \n,,\n", "is empty"),
    "empty json": ("[]", "is empty"),
    "header only": (HEADER, "no rows below its header"),
    "no labels": (HEADER + "1,a,\n", "no labels to use: 1 empty"),
    "short row": (HEADER + "1,a\n1,b,y\n", "row 2 has 2 cells, but the header has 3"),
    "long row": (GOOD + "\n2,a,1,5\n", "row 5 has 4 cells, but the header in row 1 has 3"),
    "all rows long": (HEADER + "1,a,1,5\n1,b,2,5\n", "row 2 has 4 cells"),
    "short wide row": ("item,a,b\n1,x,x\n2,y\n3,y,y\n", "row 3 has 2 cells"),
    "cut in a row": (GOOD + "2,a", "row 4 has 2 cells, but the header has 3"),
    "cut in a quote": (GOOD + '2,a,"x', "row 4: a cell opens with a quote"),
    "stray quotes": (HEADER + '1,a,"x\n1,b,y\n2,a,"x\n2,b,y\n', "row 2: a cell opens with a quote"),
    "no item": (GOOD + ",a,x\n", "row 4: the item is empty"),
    "no annotator": ("Title\n\n" + GOOD + "2,,x\n", "row 6: the annotator is empty"),
    "totals": ("item,a,b\n1,1,1\n2,0,0\nTotal,1,1\n", "row 4 starts with 'Total'"),
    "wrong columns": ("x,y,z\n1,a,u\n2,b,v\n", "among 'x', 'y', 'z'. Name yours with --item"),
    "same column twice": ("item,annotator,label,label\n1,a,x,y\n", "2 columns named 'label'"),
    "bad count": ("a,b,n\nx,x,2\ny,y,1.000\n", "row 3: the count '1.000'"),
    "huge count": ("a,b,n\nx,x,2\ny,y,99999999999\n", "more than 50,000,000 labels"),
    "image": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "Save it as CSV in UTF-8"),
    "code fence": (f"```csv\n{GOOD}```\n", "inside a code fence"),
    "cut json": ('[{"id": 1,\n "data": {', "JSON is broken at line 2"),
    "deep json": ("[" * 100_000, "more than 100 levels"),
    "json of lists": ("[[1, 2]]", "record 1: .* is not a JSON object"),
    "wrong json": ('[{"data": {}, "annotations": 3}]', "'annotations' is not a list of objects"),
    "half a character": ('{"item": "\\ud83d", "annotator": 1, "label": 1}', "broken character"),
    "cut zip": (zipped(a=GOOD)[:40], "cannot be unpacked"),
    "cut gzip": (gzip.compress(GOOD.encode())[:20], "cannot be unpacked"),
    "cut parquet": (pd.DataFrame({"item": [1]}).to_parquet()[:200], "cannot be unpacked"),
    "bad workbook": (zipped(**{"xl/workbook.xml": "<"}), "damaged Excel workbook"),
    "nested zip": (zipped(a=zipped(b=GOOD)), "archive inside an archive"),
    "two files": (zipped(a=GOOD, b=GOOD), "holds 'a', 'b'.*Give the path of one"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_file(save, case):
    content, message = BAD[case]
    with pytest.raises(DataError, match=f"labels.csv.*{message}"):
        read(save(content))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": "x,z"}, "row 3: the label 'y' is not one of the classes 'x', 'z'"),
        ({"classes": "x,y,x"}, "Name each class once"),
        ({"label": "vote"}, "no column 'vote'. Its columns are 'item', 'annotator', 'label'"),
        ({"label": "item"}, "three different"),
        ({"format": "excel"}, "--format is 'excel'. Use one of"),
        ({"repeats": "mean"}, "--repeats is 'mean'"),
        ({"decimal": "comma"}, "--decimal is 'comma'"),
        ({"gold": "absent.csv"}, "absent.csv cannot be read: No such file"),
        ({"gold": [1]}, "Cannot read a list"),
    ],
)
def test_bad_option(save, options, message):
    with pytest.raises(DataError, match=message):
        read(save(GOOD), **options)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(a=data)], ids=["gzip", "zip"])
def test_the_limit_on_unpacked_size(save, monkeypatch, pack):
    path = save(pack((GOOD + "\n" * 1000).encode()))
    assert read(path).n_labels == 2
    monkeypatch.setattr("bayescrowd.io.compressed.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(DataError, match="unpacks to more than"):
        read(path)


def test_brackets_in_text_are_not_nesting(save):
    records = [{"item": '\\"' + "[" * 200, "annotator": who, "label": who} for who in "ab"]
    assert read(save(json.dumps(records))).n_labels == 2


def test_the_limit_on_questions():
    frame = pd.DataFrame({"item": range(1001), "annotator": "a", "label": range(1001)})
    for options in ({"by": "item"}, {"multi_label": True}):
        with pytest.raises(DataError, match="1,001 questions, and the limit is 1,000"):
            read_questions(frame, **options)


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"wide", "mace"}))
def test_the_wrong_format_is_refused(save, format):
    with pytest.raises(DataError):
        read(save("x,y\n1,2\n"), format=format)


def test_damaged_samples_are_read_or_refused_cleanly(samples, save):
    rng = random.Random(0)
    for path in sorted(samples.glob("*/export.*")):
        data = path.read_bytes()
        for _ in range(4):
            start = rng.randrange(len(data))
            end = start + rng.choice([0, 1, 20, len(data)])
            patch = rng.choice([b"", b'"', b",", b"\n", b"[]", b"null", b"\xff"])
            with suppress(DataError):
                labels = read(save(data[:start] + patch + data[end:]))
                assert labels.votes.sum() == labels.n_labels
