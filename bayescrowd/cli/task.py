"""The task command."""

import json

from bayescrowd.cli import deciding


def task(
    saved: deciding.Saved,
    target: deciding.Target = 0.95,
    groups: deciding.Groups = None,
    by: deciding.By = "group",
    as_json: deciding.Json = False,
) -> None:
    """Say how hard the task is, how many labels an item needs, and how common each class is."""
    from bayescrowd.cli.terminal import print_lines, print_prevalence
    from bayescrowd.decisions.prevalence import prevalence
    from bayescrowd.decisions.task import describe_task

    deciding.refuse_lone_by(groups, by)
    fit = deciding.open_fit(saved)
    shares = prevalence(fit, groups, by=by) if fit.has_classes or groups is not None else None
    found = describe_task(fit, target)
    if as_json:
        rows = [] if shares is None else json.loads(shares.reset_index().to_json(orient="records"))
        print(json.dumps(found.to_dict() | {"prevalence": rows}, indent=2))
        return
    print_lines(found.findings().values())
    if shares is not None:
        print_prevalence(shares, fit.settings.interval)
