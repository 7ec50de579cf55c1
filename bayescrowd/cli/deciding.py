"""The arguments that the commands on a saved fit share."""

from pathlib import Path
from typing import Annotated

import typer

Saved = Annotated[
    Path, typer.Argument(metavar="FIT", help="The fit.nc that `bayescrowd fit` wrote.")
]
Confidence = Annotated[
    float | None, typer.Option(metavar="P", help="Accept labels at least this probable.")
]
Costs = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Choose by least expected cost: truth,label,cost."),
]
AbstainCost = Annotated[
    float | None,
    typer.Option(metavar="COST", help="Abstain where every label is expected to cost more."),
]
Target = Annotated[
    float, typer.Option(metavar="P", help="Say how many labels an item needs for this accuracy.")
]
Groups = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Give prevalence by group: a table of item and group."),
]
By = Annotated[str, typer.Option(metavar="COLUMN", help="The column of --groups with the groups.")]
Json = Annotated[bool, typer.Option("--json", help="Write the figures as JSON.")]
