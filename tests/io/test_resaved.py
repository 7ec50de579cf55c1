"""A file as people and their programs save it gives the clean file's result."""

import csv
import functools
import gzip
import io
import sys

import openpyxl
import pandas as pd
import pytest

from bayescrowd.data import DataError
from bayescrowd.io import accounting, read, read_table


def as_text(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(table)
    return text.getvalue()


def as_workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append([cell or None for cell in row])
    book.save(data)
    return data.getvalue()


def padded(table, *above):
    return [[*row, *[""] * (len(table[0]) - len(row))] for row in [*above, *table]]


def as_frame(table):
    header, *body = padded(table)
    return pd.DataFrame(body, columns=header)


FORMS = {
    "bom": lambda t: as_text(t).encode("utf-8-sig"),
    "utf-16 with tabs": lambda t: as_text(t, delimiter="\t").encode("utf-16"),
    "crlf": lambda t: as_text(t, lineterminator="\r\n"),
    "cr": lambda t: as_text(t, lineterminator="\r"),
    "no last line end": lambda t: as_text(t).rstrip("\n"),
    "semicolons": lambda t: as_text(t, delimiter=";"),
    "all quoted": lambda t: as_text(t, quoting=csv.QUOTE_ALL),
    "space before quotes": lambda t: as_text(t, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "title": lambda t: "Pets, round 2, all of it, final\n\n" + as_text(t),
    "padded title": lambda t: as_text(padded(t, ["Pets"], ["Exported", "today"], [])),
    "sep line": lambda t: "sep=;\n" + as_text(t, delimiter=";"),
    "empty rows": lambda t: as_text([*t[:2], [], [" "], [""] * len(t[0]), *t[2:], []]),
    "empty columns": lambda t: as_text([["", *row, ""] for row in padded(t)]),
    "header case": lambda t: as_text([[f" {name.title()} " for name in t[0]], *t[1:]]),
    "spaced cells": lambda t: as_text(
        [t[0], *([f"{cell}\u00a0" for cell in row] for row in t[1:])]
    ),
    "reversed rows": lambda t: as_text([t[0], *t[:0:-1]]),
    "gzip": lambda t: gzip.compress(as_text(t).encode()),
    "workbook": lambda t: as_workbook(Data=padded(t, ["Pets"], [])),
    "parquet": lambda t: as_frame(t).to_parquet(),
    "json lines": lambda t: as_frame(t).to_json(orient="records", lines=True),
}


read_once = functools.cache(read)


def load(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sample", ["long", "wide", "mturk"])
def test_resaved_labels(samples, save, rows, sample, form):
    path = samples / sample / "export.csv"
    clean, resaved = read_once(path), read(save(FORMS[form](load(path))))
    # A wide table's header is its annotators' ids, which stay as typed.
    lower = [[(i, a.lower(), y) for i, a, y in rows(labels)] for labels in (clean, resaved)]
    assert lower[0] == lower[1]
    assert resaved.dropped == clean.dropped


@pytest.mark.parametrize("form", FORMS)
def test_resaved_gold(samples, save, gold_of, form):
    gold = {"pet-01": "cat", "pet-02": "dog", "pet-10": "bird"}
    path = save(FORMS[form]([["item", "label"], *map(list, gold.items())]))
    assert gold_of(read(samples / "long/export.csv", gold=path)) == gold


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["José", "é", "€5 – “ok”", "Ærø Müller ß"])
def test_encodings(save, encoding, name):
    labels = read(save(f"item,annotator,label\n1,{name},a\n2,{name},b\n".encode(encoding)))
    assert list(labels.annotators) == [name]
    assert ("Windows-1252" in accounting(labels)) == (encoding == "cp1252")


@pytest.mark.parametrize("name", ["−3.25", "猫", "👩‍🔧", "\x1b[32m№\x1b[0m", "Ωж猫ก"])
def test_valid_utf8_is_never_taken_for_another_encoding(save, name):
    assert list(read(save(f"item,annotator,label\n1,{name},a\n2,{name},b\n")).annotators) == [name]


def test_standard_input(samples, monkeypatch, rows):
    path = samples / "long/export.csv"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert rows(read("-")) == rows(read(path))


@pytest.mark.parametrize(
    "labels", [("10", "10", "1"), ("a", "ab", "ab", "a"), ("dog", "dog", "do"), ("x", "y", "")]
)
def test_a_whole_last_row_needs_no_line_end(save, labels):
    text = "item,annotator,label" + "".join(f"\n{i},a,{y}" for i, y in enumerate(labels))
    assert read(save(text)).n_classes == 2


def test_a_folder_of_parquet_parts(samples, save, rows):
    path = samples / "long/export.csv"
    frame = as_frame(load(path))
    save("", "parts/_SUCCESS")
    save(frame[:20].to_parquet(index=False), "parts/0.parquet")
    folder = save(frame[20:].to_parquet(index=False), "parts/1.parquet").parent
    assert rows(read(folder)) == rows(read(path))
    save(frame[["task", "label"]].to_parquet(), "parts/truth.parquet")
    with pytest.raises(DataError, match=r"truth\.parquet has the columns 'task', 'label', unlike"):
        read(folder)


def test_files_joined_end_to_end(save):
    labels = read(save("item,annotator,label\n1,a,x\n\ufeffitem,annotator,label\n1,b,y\n"))
    assert labels.classes == ("x", "y")
    assert "Skipped 1 row repeating" in accounting(labels)


def test_a_skipped_title_is_reported(save):
    labels = read(save("Round 2\nitem,annotator,label\n1,a,x\n1,b,y\n"))
    assert "Skipped 1 row above the header: 'Round 2'" in accounting(labels)


def test_workbook_numbers_and_sheets(save, rows):
    table = [["item", "rater", "rating"], [1, "a", 2.0], ["007", "a", 2.5]]
    wanted = [("1", "a", "2"), ("007", "a", "2.5")]
    assert rows(read(save(as_workbook(Notes=[["Read me"]], Data=table)))) == wanted
    two = save(as_workbook(May=table[:2], June=table))
    with pytest.raises(DataError, match=r"'May', 'June'.*--sheet"):
        read(two)
    assert rows(read(two, sheet="june")) == wanted


def test_read_table_keeps_text_and_row_numbers(save):
    table = read_table(save("Costs\n\ntruth;cat; dog\ncat;0;1,5\n\nNA;007;\n"))
    assert table.to_dict("index") == {
        4: {"truth": "cat", "cat": "0", "dog": "1,5"},
        6: {"truth": "NA", "cat": "007", "dog": ""},
    }
