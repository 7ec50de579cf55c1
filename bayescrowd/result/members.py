"""The models that a fit averages. The first is the fit's own; the others are further groups."""

from typing import NamedTuple

import xarray as xr

from bayescrowd.models.base import Estimator
from bayescrowd.result.catalogue import describe, restore
from bayescrowd.result.fit import Fit, extended, with_details


class Member(NamedTuple):
    model: Estimator
    posterior: xr.Dataset
    weight: float


def members(fit: Fit) -> list[Member]:
    """Each model with its posterior and its share in the average."""
    others = [
        Member(restore(other["model"]), fit.idata[other["group"]].to_dataset(), other["weight"])
        for other in fit.details.get("averaged_with", [])
    ]
    return [Member(fit.model, fit.posterior, 1 - sum(other.weight for other in others)), *others]


def with_member(fit: Fit, name: str, member: Member) -> Fit:
    """`fit` with one more member on record. Its item probabilities are the caller's to update."""
    others = fit.details.get("averaged_with", [])
    group = f"member_{len(others) + 1}"
    record = {"group": group, "weight": member.weight, "model": describe(member.model)}
    return with_details(
        extended(fit, **{group: member.posterior}),
        members=[*fit.details.get("members", [fit.model.name]), name],
        averaged_with=[*others, record],
    )
