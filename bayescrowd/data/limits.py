"""The most classes and annotators that are attempted."""

from bayescrowd.data.errors import DataError, listed
from bayescrowd.data.labels import Labels

MOST_CLASSES = 500
#: Of the confusion tables: annotators × classes².
MOST_CELLS = 10_000_000


def check_size(data: Labels) -> None:
    """Refuse classes that are past the limits, naming the likely cause."""
    cells = data.n_annotators * data.n_classes**2
    if data.n_classes > MOST_CLASSES:
        raise DataError(
            f"{data.source}: there are {data.n_classes:,} classes, and the limit is "
            f"{MOST_CLASSES}. {_too_many_classes(data)}"
        )
    if cells > MOST_CELLS:
        if data.n_labels < 3 * data.n_annotators:
            cause = (
                f"Annotators such as {listed(data.annotators, 3)} have "
                f"{data.n_labels / data.n_annotators:.1f} labels each, so a column of row or "
                "assignment ids may have been read as the annotator. Name the right one with "
                "--annotator."
            )
        elif data.n_classes > 20:
            cause = _too_many_classes(data)
        else:
            cause = "Leave out the annotators with the fewest labels, or fit batches apart (--by)."
        raise DataError(
            f"{data.source}: {data.n_annotators:,} annotators × {data.n_classes:,}² classes make "
            f"{cells:,} confusion cells, and the limit is {MOST_CELLS:,}. {cause}"
        )


def _too_many_classes(data: Labels) -> str:
    return (
        f"With labels such as {listed(data.classes, 3)}, a column of free text, ids or "
        "measurements may have been read as the label. Name the right one with --label, use "
        "--model scalar for measurements, or merge rare classes."
    )
