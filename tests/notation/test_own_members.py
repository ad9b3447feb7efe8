"""A sample whose size or parameter is one of its own members."""

import pytest

import symbayes as sb


@pytest.mark.parametrize("sample", ["y[i] ~ Poisson(2), i = 1..y[1]", "y[i] ~ Poisson(y[1]), i = 1..n"])
def test_it_is_refused(sample):
    with pytest.raises(sb.InputError, match="y depends on itself"):
        sb.derive(sample, "E[ybar]")
