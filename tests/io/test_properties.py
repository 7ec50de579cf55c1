"""Seeded property tests: whatever is written reads back the same."""

import csv
import io

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from bayescrowd.io import read, write_csv

seeded = settings(derandomize=True, max_examples=30, deadline=None, database=None)

# The characters that CSV, spreadsheets and guessers of types trip over.
awkward = st.text("aB01 ,;\t\n\"'=+-@.é猫", min_size=1, max_size=6).map(str.strip)
ids = awkward.filter(lambda text: text.strip("-")) | st.sampled_from(["007", "NA", "1.0", "-1"])
CLASSES = ["1", "2.5", "a, b", "cat", 'say "no"']


@st.composite
def grids(draw):
    """Items by annotators, with gaps. Every item and annotator has a label."""
    items = draw(st.lists(ids, min_size=2, max_size=6, unique=True))
    annotators = draw(st.lists(ids, min_size=2, max_size=4, unique=True))
    cells = st.lists(st.sampled_from([*CLASSES, ""]), min_size=len(items), max_size=len(items))
    grid = pd.DataFrame({name: draw(cells) for name in annotators}, pd.Index(items, name="item"))
    grid.iloc[0, :], grid.iloc[1:, 0] = "cat", "1"
    return grid


def triples(grid):
    return sorted((i, a, y) for a, column in grid.items() for i, y in column.items() if y)


@settings(seeded, max_examples=15)
@given(grid=grids(), random=st.randoms())
def test_every_layout_reads_back(tmp_path_factory, rows, grid, random):
    path = tmp_path_factory.getbasetemp() / "layout.csv"

    def round_trip(frame, **options):
        write_csv(frame, path)
        return rows(read(path, **options))

    long = pd.DataFrame(triples(grid), columns=["item", "annotator", "label"])
    in_order = round_trip(long)
    assert sorted(in_order) == triples(grid)
    assert round_trip(long.sample(frac=1, random_state=random.randrange(99))) == in_order
    assert round_trip(grid, format="wide") == in_order

    numbered = grid.set_axis([str(i) for i in range(len(grid))])
    counts = [random.randint(1, 3) for _ in range(len(grid))]
    expanded = grid.loc[grid.index.repeat(counts)].set_axis(map(str, range(sum(counts))))
    assert sorted(round_trip(numbered.assign(n=counts), format="grouped")) == triples(expanded)

    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=random.choice(",;\t")).writerows(grid.to_numpy())
    unnamed = numbered.set_axis([str(i) for i in range(grid.shape[1])], axis="columns")
    assert sorted(rows(read(path, format="mace"))) == triples(unnamed)


@seeded
@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_floats_keep_every_digit(values):
    text = io.StringIO()
    write_csv(pd.DataFrame({"p": values}), text)
    assert [float(line) for line in text.getvalue().split()[1:]] == values
