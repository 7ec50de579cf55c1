"""Diagnose a NUTS run, and say in plain words if it cannot be trusted."""

from bayescrowd.data import NO_GOLD
from bayescrowd.data.notice import Notice
from bayescrowd.inference.diagnostics import MAX_R_HAT, MIN_ESS, diagnose, is_permuted
from bayescrowd.result.fit import Fit, with_details, with_warnings


def add_diagnostics(fit: Fit) -> Fit:
    """Add `diagnostics` to the summary, and `not_converged` to the warnings if it applies."""
    if "sample_stats" not in fit.idata:
        return fit
    found = diagnose(fit.posterior, fit.idata["sample_stats"].to_dataset())
    r_hat, ess, divergences = found["max_r_hat"], found["min_ess_bulk"], found["divergences"]
    problems = []
    if not r_hat <= MAX_R_HAT:
        problems.append(f"the chains disagree (R-hat {r_hat:.2f}, above {MAX_R_HAT})")
    if not ess >= MIN_ESS:
        problems.append(f"some estimates rest on only {ess:.0f} effective draws, under {MIN_ESS}")
    if divergences:
        problems.append(f"{divergences} draws diverged even with smaller steps")
    # Gold can show that a whole crowd really has the classes the wrong way round.
    if (fit.data.gold == NO_GOLD).all() and is_permuted(fit.posterior, fit.data):
        problems.append("the classes may have swapped names")
    fit = with_details(fit, diagnostics=found)
    if not problems:
        return fit
    message = (
        f"Sampling {fit.model.name} has not converged: {'; '.join(problems)}. Treat the "
        f"intervals as rough. Try --draws {4 * fit.settings.draws} --tune "
        f"{max(1000, fit.settings.tune)}, gold items, or a model that pools annotators."
    )
    return with_warnings(fit, Notice("not_converged", message))
