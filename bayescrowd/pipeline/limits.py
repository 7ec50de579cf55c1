"""The largest problems that are attempted, and which method suits a problem's size."""

from bayescrowd.data import DataError, Labels
from bayescrowd.data.errors import listed
from bayescrowd.inference.approx import FAMILIES, has_approximation
from bayescrowd.inference.settings import POINT, Settings
from bayescrowd.models.base import Estimator, Model

MOST_CLASSES = 500
#: Of the confusion tables: annotators × classes².
MOST_CELLS = 10_000_000
#: NUTS keeps every draw of those tables. This many numbers fill about 8 GB while it runs.
MOST_NUTS_VALUES = 500_000_000
#: `auto` samples up to this `nuts_work`, which takes two cores a few minutes.
MOST_AUTO_WORK = 300_000
#: What a cell of the confusion tables costs a gradient, in labels.
CELL_WORK = 10


def check_size(data: Labels, *, numeric: bool = False) -> None:
    """Refuse what is past the limits, naming the likely cause. Ratings have no classes."""
    if numeric:
        return
    if data.n_classes > MOST_CLASSES:
        raise DataError(
            f"{data.source}: there are {data.n_classes:,} classes, and the limit is "
            f"{MOST_CLASSES}. {_too_many_classes(data)}"
        )
    if _cells(data) > MOST_CELLS:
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
            f"{_cells(data):,} confusion cells, and the limit is {MOST_CELLS:,}. {cause}"
        )


def _too_many_classes(data: Labels) -> str:
    return (
        f"With labels such as {listed(data.classes, 3)}, a column of free text, ids or "
        "measurements may have been read as the label. Name the right one with --label, use "
        "--model scalar for measurements, or merge rare classes."
    )


def _cells(data: Labels) -> int:
    return data.n_annotators * data.n_classes**2


def nuts_work(data: Labels) -> int:
    """The cost of one gradient, in labels of up to four classes."""
    return data.n_labels * -(-data.n_classes // 4) + CELL_WORK * _cells(data)


def is_large(data: Labels) -> bool:
    """Whether NUTS would take two cores more than a few minutes."""
    return nuts_work(data) > MOST_AUTO_WORK


def choose_method(model: Estimator, data: Labels, settings: Settings) -> str:
    """`nuts`, `approx` or `point`. For `auto` only the size of `data` decides."""
    if not isinstance(model, Model):
        return POINT
    if settings.method == POINT:
        raise DataError(f"{model.name} is no point estimate. Use --method auto, nuts or approx.")
    others = ", ".join(kind.name for kind in FAMILIES)
    if settings.method == "approx" and not has_approximation(model):
        raise DataError(
            f"--method approx does not serve {model.name}. Use --method nuts, or one of {others}."
        )
    if settings.method == "approx" or (
        settings.method == "auto" and has_approximation(model) and is_large(data)
    ):
        return "approx"
    values = settings.chains * settings.draws * _cells(data)
    if values > MOST_NUTS_VALUES and not model.numeric:
        raise DataError(
            f"{data.source}: NUTS would keep {values:,} numbers (draws × annotators × classes²), "
            f"and the limit is {MOST_NUTS_VALUES:,}. Use fewer --draws, or --method approx with "
            f"one of {others}."
        )
    return "nuts"


def explain_method(model: Estimator, data: Labels, settings: Settings) -> str:
    """A sentence that says which method `choose_method` takes, and why."""
    method = choose_method(model, data, settings)
    if method == POINT:
        return f"{model.name} is a point estimate, without intervals."
    how = "NUTS" if method == "nuts" else "approx, an approximate posterior by variational EM"
    if settings.method != "auto":
        return f"Fitting by {how}."
    if method == "approx":
        return f"Fitting by {how}, since NUTS would be slow at this size. --method nuts insists."
    if is_large(data) and not model.numeric:
        return f"Fitting by NUTS, which may take long at this size: {model.name} has no approx."
    return "Fitting by NUTS, since the data are small enough."
