"""Run crowd-kit's Dawid-Skene on a file of labels, and print its results as JSON.

This runs under a Python that has crowd-kit 1.4.2, and does not import bayescrowd::

    python tests/baselines/crowdkit_reference.py LABELS.csv ITERATIONS

`crowdkit.json` is its output for 25 iterations on `simulated.csv`, which is the frame of
`tests.crowds.crowd(40, [0.4, 0.5, 0.6, 0.7, 0.8, 0.9] * 2, n_classes=3, per_item=4, seed=1)`.
"""

import json
import sys
import time

import pandas as pd
from crowdkit.aggregation import DawidSkene

if __name__ == "__main__":
    labels = pd.read_csv(sys.argv[1], dtype=str).set_axis(["task", "worker", "label"], axis=1)
    start = time.process_time()
    # Its stopping rule watches a bound that can fall, so it is switched off.
    model = DawidSkene(n_iter=int(sys.argv[2]), tol=-1e9).fit(labels)
    seconds = time.process_time() - start
    results = {
        "seconds": seconds,
        "probability": model.probas_.round(9).to_dict("split"),
        "prevalence": model.priors_.to_dict(),
        "errors": model.errors_.round(9).to_dict("split"),
    }
    print(json.dumps(results))
