"""How annotators confuse the classes, in agreement with a fit's final probabilities."""

from bayescrowd.data.labels import Floats
from bayescrowd.data.votes import label_counts
from bayescrowd.decisions.remembered import remembered
from bayescrowd.posterior.annotators import mean_confusion
from bayescrowd.result.fit import Fit

#: Under a calibration, the model's own row counts as this many labels.
OWN_LABELS = 5.0


def annotator_confusion(fit: Fit) -> Floats:
    """Shape `(annotator, truth, label)`, with no label ruled out."""
    return remembered(fit, "confusion", lambda: _confusion(fit)).copy()


def _confusion(fit: Fit) -> Floats:
    own = mean_confusion(fit.posterior)
    if fit.calibration is None:
        return own
    counts = label_counts(fit.data, fit.probabilities) + OWN_LABELS * own
    return counts / counts.sum(axis=2, keepdims=True)
