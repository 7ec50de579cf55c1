"""The approximate fit of Parquet files that no single process holds."""

from __future__ import annotations

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from bayescrowd.calibration.census import Sampled
from bayescrowd.data import NO_GOLD, DataError, Labels
from bayescrowd.data.errors import counted
from bayescrowd.data.ordering import sorted_codes
from bayescrowd.inference.approx import CLUSTERED, Approx
from bayescrowd.inference.distributed import ClusterApprox, connect, results, start
from bayescrowd.inference.progress import progress_bar
from bayescrowd.inference.registry import candidates
from bayescrowd.io import partitions
from bayescrowd.io.answers import Answers
from bayescrowd.io.gold import Gold, known_answers, open_gold, usable
from bayescrowd.io.ledger import reasons
from bayescrowd.io.options import Options
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.models.base import Model
from bayescrowd.pipeline.flow import Whole, fit_labels
from bayescrowd.pipeline.job import Job
from bayescrowd.posterior.predictor import Treatment
from bayescrowd.result.fit import Fit
from bayescrowd.result.records import Totals
from bayescrowd.result.tables import with_item_columns

if TYPE_CHECKING:
    from distributed import Client

PART_ROWS, FEWEST_PARTS = 2_500_000, 8
#: The sample holds items at random up to this many labels. As many again go to the items of
#: annotators who would otherwise have few labels in it, and as many to gold items.
SAMPLE_LABELS, SAMPLE_PER_ANNOTATOR = 1_000_000, 60


def fit_on_cluster(
    source: Path,
    items_folder: Path,
    job: Job,
    *,
    scheduler: str,
    options: Options | None = None,
    gold: Gold | None = None,
    say: Callable[[str], None] = lambda text: None,
) -> Fit:
    """Fit every label under `source`, and write the item table to `items_folder` in parts.

    Every worker must see both folders at the same paths.

    Parameters
    ----------
    say
        Is told what became of the rows, before fitting starts.

    Returns
    -------
    Fit
        The posterior and the counts in the summary are those of all the labels. Past
        `SAMPLE_LABELS`, its `data` and `items` are a sample, and it has the warning `sampled`.
    """
    recipe, settings, options = job.recipe, job.settings, options or Options()
    samplers = candidates(recipe.model, settings.method)
    if not any(isinstance(s, Approx) and s.serves_in_parts(recipe.model) for s in samplers):
        raise DataError(
            f"--scheduler fits a folder by --method approx, and serves {CLUSTERED}. "
            "Choose among those, or fit one file without --scheduler."
        )
    pieces = partitions.find_pieces(source)
    known = None if gold is None else known_answers(open_gold(gold), options)
    items_folder = items_folder.resolve()
    items_folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(
            prefix=".scratch-", dir=items_folder, ignore_cleanup_errors=True
        ) as scratch,
        connect(scheduler) as client,
    ):
        with progress_bar("reading", show=settings.progress):
            held, whole = _read(client, str(source), pieces, options, known, Path(scratch))
            sample, is_typical = _sample(client, held, whole, settings.seed)
        say(_accounting(sample, whole))
        recipe.check(sample)
        patterns = start(client, _lay_out, held.numbers, held, recipe.discounts)
        totals = Totals(whole.n_items, whole.n_labels, whole.n_gold)
        fit = fit_labels(
            sample,
            recipe,
            settings,
            sampler=ClusterApprox(client, patterns, whole.labels_per_annotator),
            whole=None
            if totals == Totals.of(sample)
            else Whole(totals, Sampled(whole.labels_per_annotator, is_typical)),
            command=job.command,
        )
        patterns.clear()
        with progress_bar("writing items", show=settings.progress):
            held.put("fit", _without_items(fit))
            results(start(client, _write_items, held.numbers, held, items_folder))
    return fit


@dataclass(frozen=True)
class _Held:
    """The validated parts, on disk so that a worker's memory holds only its patterns."""

    scratch: Path
    numbers: range

    def put(self, name: object, value: Any) -> None:
        with partitions.replacing(self.scratch / f"held-{name}", self.scratch) as draft:
            draft.write_bytes(pickle.dumps(value))

    def get(self, name: object) -> Any:
        return pickle.loads((self.scratch / f"held-{name}").read_bytes())

    def labels(self, number: int) -> Labels:
        """A part, with the annotators of all parts. Both are in natural order, so rows stay so."""
        part: Labels = self.get(number)
        everyone: pd.Index = self.get("annotators")
        position = everyone.get_indexer(part.annotators).astype(np.int32)
        return replace(part, annotator=position[part.annotator], annotators=everyone)


class _Tally(NamedTuple):
    """The sizes of a part, or of the whole."""

    annotators: pd.Index
    labels_per_annotator: NDArray[np.int64]
    n_items: int
    n_gold: int
    dropped: dict[str, int]
    notes: tuple[str, ...]

    @property
    def n_labels(self) -> int:
        return int(self.labels_per_annotator.sum())


def _read(
    client: Client,
    source: str,
    pieces: Sequence[partitions.Piece],
    options: Options,
    known: Answers | None,
    scratch: Path,
) -> tuple[_Held, _Tally]:
    n_rows = sum(piece.n_rows for piece in pieces)
    n_parts = max(-(-n_rows // PART_ROWS), min(len(pieces), FEWEST_PARTS))
    held = _Held(scratch, range(n_parts))
    seen = results(start(client, partitions.deal, pieces, options, n_parts, scratch))
    agreed = partitions.agree(source, seen, options)
    shares: list[Answers | None] = [None] * n_parts
    if known is not None:
        known = usable(known, options, agreed.classes)
        agreed = agreed._replace(notes=agreed.notes + known.notes)
        owner = partitions.part_of(known.rows["item"], n_parts)
        shares = [replace(known, rows=known.rows[owner == n], notes=()) for n in held.numbers]
    for number, share in enumerate(shares):
        held.put(f"gold-{number}", share)
    gather = partial(
        partitions.gather,
        source=source,
        pieces=pieces,
        agreed=agreed,
        options=options,
        scratch=scratch,
    )
    tallies: list[_Tally] = results(start(client, _gather, held.numbers, gather, held))

    codes, annotators = sorted_codes(pd.concat([pd.Series(t.annotators) for t in tallies]))
    counts = np.bincount(codes, np.concatenate([t.labels_per_annotator for t in tallies]))
    held.put("annotators", annotators)
    return held, _Tally(
        annotators,
        counts.astype(np.int64),
        sum(tally.n_items for tally in tallies),
        sum(tally.n_gold for tally in tallies),
        dict(sum((Counter(tally.dropped) for tally in tallies), Counter(agreed.dropped))),
        partitions.merged_notes([*agreed.notes, *(note for t in tallies for note in t.notes)]),
    )


def _gather(number: int, gather: Callable[..., Labels], held: _Held) -> _Tally:
    part = gather(number, held.get(f"gold-{number}"))
    held.put(number, part)
    sizes = part.n_items, part.n_gold
    return _Tally(
        part.annotators, part.labels_per_annotator, *sizes, dict(part.dropped), part.notes
    )


def _lay_out(number: int, held: _Held, counts_once: bool) -> Patterns:
    part = Treatment(counts_once=counts_once).applied(held.labels(number))
    return replace(Patterns.of(part), of_item=np.zeros(0, np.int64))


class _Sample(NamedTuple):
    """Some items' labels, and which of the items a plain random sample would have taken."""

    labels: Labels
    is_typical: NDArray[np.bool_]


def _sample(client: Client, held: _Held, whole: _Tally, seed: int) -> _Sample:
    """Whole items from every part, laid out as `read` would lay them out."""
    affordable = SAMPLE_LABELS * whole.n_items / whole.n_labels
    quota = min(SAMPLE_PER_ANNOTATOR, affordable / len(whole.annotators))
    chance = np.maximum(SAMPLE_LABELS / whole.n_labels, quota / whole.labels_per_annotator)
    held.put("chance", (SAMPLE_LABELS / whole.n_labels, chance, affordable / max(whole.n_gold, 1)))
    parts: list[_Sample] = results(start(client, _sample_part, held.numbers, held, seed))
    some = [part.labels for part in parts]
    rank, items = sorted_codes(pd.concat([pd.Series(part.items) for part in some]))
    starts = np.cumsum([0, *(part.n_items for part in some)])
    item = np.concatenate([rank[start + part.item] for start, part in zip(starts, some)])
    order = item.argsort(kind="stable")
    inclusion = np.concatenate(
        [np.full(p.n_items, np.nan) if p.inclusion is None else p.inclusion for p in some]
    )
    labels = Labels(
        item=item[order],
        annotator=np.concatenate([part.annotator for part in some])[order],
        label=np.concatenate([part.label for part in some])[order],
        items=items,
        annotators=whole.annotators,
        classes=some[0].classes,
        gold=np.concatenate([part.gold for part in some])[rank.argsort()],
        inclusion=None if np.isnan(inclusion).all() else inclusion[rank.argsort()],
        dropped=whole.dropped,
        notes=whole.notes,
        source=some[0].source,
    )
    return _Sample(labels, np.concatenate([part.is_typical for part in parts])[rank.argsort()])


def _sample_part(number: int, held: _Held, seed: int) -> _Sample:
    part = held.labels(number)
    for_any, by_annotator, for_gold = held.get("chance")
    chance = np.where(part.gold == NO_GOLD, 0.0, for_gold)
    np.maximum.at(chance, part.item, by_annotator[part.annotator])
    lot = np.random.default_rng([seed, number]).random(part.n_items)
    kept = part.take_items(lot < chance)
    return _Sample(replace(kept, annotators=kept.annotators[:0]), lot[lot < chance] < for_any)


def _accounting(sample: Labels, whole: _Tally) -> str:
    n_dropped = sum(whole.dropped.values())
    lines = [
        f"{sample.source}: {whole.n_labels + n_dropped:,} rows read = {whole.n_labels:,} labels "
        f"kept + {n_dropped:,} dropped{f' ({reasons(whole.dropped)})' if n_dropped else ''}."
    ]
    if whole.n_gold:
        lines.append(f"Gold labels for {counted(whole.n_gold, 'item')}.")
    return "\n".join([*lines, *whole.notes])


def _without_items(fit: Fit) -> Fit:
    """What scoring needs, which is far quicker for each worker to load."""
    nothing = fit.data.take_items(np.zeros(fit.data.n_items, bool))
    return replace(fit, data=nothing, item_summary=xr.Dataset())


def _write_items(number: int, held: _Held, folder: Path) -> None:
    part = held.labels(number)
    if part.n_items:
        fit: Fit = held.get("fit")
        assert isinstance(fit.model, Model)
        seen = fit.predictor.as_fitted(part)
        effects = fit.model.summarise_items(fit.posterior, seen, fit.settings.interval)
        summary = with_item_columns(fit.outcome.predict(fit, part).assign(effects), fit.model, part)
        table = fit.outcome.item_table(summary, part)
        name = f"part-{number:05}.parquet"
        # By way of the scratch folder, so that a worker that dies leaves no half of a file here.
        with partitions.replacing(folder / name, held.scratch) as draft:
            table.reset_index().to_parquet(draft, index=False)
