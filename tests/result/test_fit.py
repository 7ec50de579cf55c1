import warnings

import pytest

import bayescrowd as bc


def test_under_auto_the_log_likelihood_says_whose_it_is(quick, people):
    with pytest.warns(bc.FitWarning, match="first member, hierarchical, alone"):
        found = quick(people.labels, "auto").with_log_likelihood()
    assert found.idata["log_likelihood"].attrs["model"] == "hierarchical"
    assert "one_member" in dict(found.warnings)


def test_a_named_models_log_likelihood_needs_no_warning(fit):
    with warnings.catch_warnings(action="error"):
        found = fit.with_log_likelihood()
    assert found.idata["log_likelihood"]["labels"].shape == (4, 50, 600)
    assert found.warnings == fit.warnings
