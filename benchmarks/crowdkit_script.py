"""What a user of crowd-kit would write: read labels, run Dawid-Skene, and write the answers.

This runs under a Python that has crowd-kit 1.4.2, and does not import bayescrowd::

    python benchmarks/crowdkit_script.py LABELS.csv OUT.csv

crowd-kit stops by its own default rule.
"""

import sys

import pandas as pd
from crowdkit.aggregation import DawidSkene

if __name__ == "__main__":
    labels = pd.read_csv(sys.argv[1]).set_axis(["task", "worker", "label"], axis=1)
    DawidSkene().fit_predict(labels).rename("label").rename_axis("item").to_csv(sys.argv[2])
