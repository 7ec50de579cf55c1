"""Tables that only some estimators have."""

import pandas as pd

from bayescrowd.models.draws import CONFUSION_DIMS, SAMPLE_DIMS
from bayescrowd.result.fit import Fit

EXTRA_TABLES = ("confusability", "expertise", "trace")


def extra_tables(fit: Fit) -> dict[str, pd.DataFrame]:
    """Those of `EXTRA_TABLES` that the fit has, one value a row. Effects are posterior means.

    `confusability` is indexed by item and label, `expertise` by annotator, truth and label, and
    `trace` by iteration.
    """
    tables = {}
    if "confusability" in fit.idata["item_summary"]:
        effects = fit.idata["item_summary"]["confusability"]
        tables["confusability"] = effects.to_dataframe(dim_order=("item", "label"))
    if "expertise" in fit.posterior:
        effects = fit.posterior["expertise"].mean(SAMPLE_DIMS)
        tables["expertise"] = effects.to_dataframe(dim_order=CONFUSION_DIMS)
    if "trace" in fit.idata.children:
        tables["trace"] = fit.idata["trace"].to_dataset().to_dataframe()
    return tables
