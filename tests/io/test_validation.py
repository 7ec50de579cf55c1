"""Ids, classes, repeats, ratings and gold, which every format shares."""

import numpy as np
import pandas as pd
import pytest

from bayescrowd.data import DataError
from bayescrowd.io import accounting, read, read_truth


def votes(*labels):
    """One label each for the items 0, 1, 2 and so on."""
    return pd.DataFrame({"item": range(len(labels)), "annotator": "a", "label": list(labels)})


def test_ids_stay_as_typed_and_sort_naturally(save):
    ids = ["1e3", "007", "7", "7.0", "10", "[masked]", "img2", "Img10", "NA", "nan", "null", "Zoë"]
    text = "".join(f"{id},{id},{n % 2}\n" for n, id in enumerate(reversed(ids)))
    labels = read(save("item,annotator,label\n" + text))
    assert list(labels.items) == list(labels.annotators) == ids
    assert "Kept apart items that differ only in how they are typed: '7', '7.0'" in labels.notes[0]


def test_dataframe_values_become_the_text_that_a_person_would_type(rows):
    frame = pd.DataFrame(
        {
            "item": [2**60 + 1, 2, 3],
            "annotator": pd.Categorical(["a", "b", "b"]),
            "label": [1.0, np.nan, 0.0],
        }
    )
    assert rows(read(frame)) == [("3", "b", "0"), (str(2**60 + 1), "a", "1")]


def test_a_blank_vote_is_dropped_and_counted(save):
    labels = read(save("item,annotator,label\n1,a,x\n1,b, \n2,a,y\n"))
    assert labels.classes == ("x", "y")
    assert "labels.csv: 3 rows read = 2 labels kept + 1 dropped (1 empty)." in accounting(labels)


@pytest.mark.parametrize(
    ("typed", "classes"),
    [
        (["Cat", "cat ", "Cat", "dog"], ("Cat", "dog")),
        (["cat\u200b", "cat", "cat", "dog"], ("cat", "dog")),
        (["Cat", "cat", "dog.", "dog", "dog"], ("cat", "dog")),
        (["cafe\u0301", "café", "café", "ｔｅａ", "tea", "tea"], ("café", "tea")),
        (["1.0", "1.0", "1", "2.50"], ("1", "2.50")),
        (["1.0", "0.0", "1.000e+00"], ("0", "1")),
        (["10", "-2", "9", "−1", "0,5"], ("-2", "-1", "0.5", "9", "10")),
        (["007", "7", "b10", "B9"], ("7", "007", "B9", "b10")),
        (["NA", "EU", "None"], ("EU", "NA", "None")),
        (["1", "2", "NA"], ("1", "2")),
        (["1,2,3", "1"], ("1", "1,2,3")),
    ],
)
def test_spellings_of_classes(typed, classes):
    assert read(votes(*typed)).classes == classes
    assert read(votes(*reversed(typed))).classes == classes


def test_merges_and_readings_of_na_are_reported():
    assert "read 'CAT' as 'cat'" in accounting(read(votes("CAT", "cat", "cat", "dog")))
    assert "Read 'NA' as a class" in accounting(read(votes("NA", "EU")))
    assert "Read 'NA' as no answer" in accounting(read(votes("NA", 1, 2)))


def test_missing_and_classes_settle_what_na_means():
    assert read(votes("NA", "Skip", "x", "y"), missing="NA,skip").dropped == {"empty": 2}
    assert read(votes("NA", 1, 2), classes=[1, 2, "NA"]).n_labels == 3


def test_declared_classes_keep_their_order_spelling_and_unchosen_ones():
    labels = read(votes("low", "HIGH", "a", "A"), classes='Low,"mid, or so",High,a,A')
    assert labels.classes == ("Low", "mid, or so", "High", "a", "A")
    assert labels.label.tolist() == [0, 2, 3, 4]


def test_one_class_is_an_error_unless_more_are_declared():
    with pytest.raises(DataError, match=r"every label is 'x'.*--classes"):
        read(votes("x", "X", "x"))
    assert read(votes("x", "x"), classes=["w", "x"]).votes.tolist() == [[0, 1], [0, 1]]


REPEATS = "item,annotator,label\n1,a,y\n1,b,x\n1,a,x\n1,a,\n2,a,y\n"


@pytest.mark.parametrize(
    ("rule", "kept", "dropped"), [("keep", "xyxy", 0), ("first", "yxy", 1), ("last", "xxy", 1)]
)
def test_repeats(save, rows, rule, kept, dropped):
    labels = read(save(REPEATS), repeats=rule)
    assert "".join(label for _, _, label in rows(labels)) == kept
    assert (labels.dropped.get("repeated", 0), labels.n_repeats) == (dropped, 1 - dropped)


def test_errors_name_the_row_of_the_file_after_others_were_dropped(save):
    path = save("item,annotator,label\n0,z,\n1,a,x\n1,a,y\n2,a,y\n3,a,q\n")
    with pytest.raises(DataError, match="row 6: the label 'q'"):
        read(path, classes="x,y", repeats="first")
    assert (list(read(path).items), list(read(path).annotators)) == (["1", "2", "3"], ["a"])


def test_repeats_refused(save):
    with pytest.raises(DataError, match=r"row 4: annotator 'a' labels item '1' a second time"):
        read(save(REPEATS), repeats="refuse")
    with pytest.raises(DataError, match="more than once"):
        read(read(save(REPEATS)), repeats="first")


@pytest.mark.parametrize(
    ("typed", "decimal", "values"),
    [
        (["1,5", "2", "1,250", "-0"], None, [1.5, 2, 1.25, 0]),
        (["1,234.5", "1,000", "1e-3"], None, [1234.5, 1000, 0.001]),
        (["1.234,5", "1\u00a0000,5"], None, [1234.5, 1000.5]),
        (["1,250", "3"], ",", [1.25, 3]),
        (["1,250", "3"], ".", [1250, 3]),
        (["1.250", "3"], ",", [1250, 3]),
        (["1.250", ".5", "007"], None, [1.25, 0.5, 7]),
    ],
)
def test_ratings(typed, decimal, values):
    labels = read(votes(*typed), numeric=True, decimal=decimal)
    assert labels.class_values[labels.label].tolist() == values


@pytest.mark.parametrize("typed", [["3", "1,250"], ["1,5", "1.250"], ["1.5", "1,250"]])
def test_a_doubtful_separator_asks_for_the_decimal_mark(typed):
    with pytest.raises(DataError, match=r"row 1: '1[.,]250' could be.*--decimal"):
        read(votes(*typed), numeric=True)


@pytest.mark.parametrize("wrong", ["high", "inf", "1e999"])
def test_a_rating_must_be_finite(wrong):
    with pytest.raises(DataError, match=f"row 1: '{wrong}' is not a finite number"):
        read(votes("1", wrong), numeric=True)


def test_gold_ratings_need_not_have_been_given(rows, gold_of):
    for source in (votes("10", "2.0"), read(votes("10", "2.0"))):
        labels = read(source, numeric=True, gold={0: "3,5"})
        assert labels.classes == ("2", "3.5", "10")
        assert rows(labels) == [("0", "a", "10"), ("1", "a", "2")]
        assert gold_of(labels) == {"0": "3.5"}


@pytest.mark.parametrize(
    "gold",
    [
        {0: "Y ", 1: None},
        pd.Series(["y"]),
        pd.DataFrame({"task": [0, 0], "truth": ["y", "Y"]}),
        pd.DataFrame({"label": ["y"]}, pd.Index([0], name="item")),
    ],
    ids=["dict", "series", "frame", "indexed frame"],
)
def test_forms_of_gold(gold, gold_of):
    assert gold_of(read(votes("x", "y"), gold=gold)) == {"0": "y"}
    assert read_truth(gold).str.lower().to_dict() == {"0": "y"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,label\n0,x\n9,x\n", r"gold.csv, row 3: item '9' is not in DataFrame"),
        ("item,label\n0,x\n1,z\n", r"gold.csv, row 3: the label 'z' is not one.*--classes"),
        ("item,label\n0,x\n0,y\n", r"row 3: item '0' has the known label 'y', but 'x' at .*row 2"),
        ("item,label\n,x\n", r"row 2: the item is empty"),
        ("item,label\n00,x\n", r"row 2: item '00' is not in"),
        ("item,label\n", r"gold.csv has no labels"),
        ("item,label\n0,\n", r"gold.csv has no labels"),
        ("0,x\n1,y\n", r"needs the columns 'item' and 'label'"),
    ],
)
def test_bad_gold(save, text, message):
    with pytest.raises(DataError, match=message):
        read(votes("x", "y"), gold=save(text, "gold.csv"))


def test_a_program_may_have_no_gold_yet(gold_of):
    assert gold_of(read(votes("x", "y"), gold={})) == {}


def test_gold_finds_ids_that_were_respelt_on_saving(gold_of):
    frame = votes("x", "y", "x", "y", "x").assign(item=["1", "20", "é", "1.1", "3.0"])
    labels = read(frame, gold={"1.0": "y", "2E+01": "x", "e\u0301": "y", "3": "x"})
    assert gold_of(labels) == {"1": "y", "20": "x", "é": "y", "3.0": "x"}
    assert "matched 4 ids written another way, such as '1.0' to the item '1'" in labels.notes[-1]
    with pytest.raises(DataError, match=r"item '1\.10' is not in"):
        read(frame, gold={"1.10": "x"})
    with pytest.raises(DataError, match=r"item '3\.00' is not in"):
        read(votes("x", "y").assign(item=["3", "3.0"]), gold={"3.00": "x"})


def test_gold_for_an_item_whose_labels_were_all_dropped_is_reported():
    labels = read(votes("x", "y", ""), gold={2: "x"})
    assert "Left out the gold of 1 item with no labels." in labels.notes


def test_labels_can_be_read_again_with_other_classes(rows, gold_of):
    before = read(votes("x", "y", ""), gold={0: "x"})
    after = read(before, classes="z,y,x", gold={1: "z"})
    assert read(before) is before
    assert (rows(after), after.dropped) == (rows(before), {"empty": 1})
    assert (after.classes, gold_of(after)) == (("z", "y", "x"), {"0": "x", "1": "z"})
