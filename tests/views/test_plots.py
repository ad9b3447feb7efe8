"""What is drawn is compared with SciPy."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import symbayes as sb
from symbayes.cli.main import main

matplotlib = pytest.importorskip("matplotlib")

COIN = ("theta ~ Beta(2, 2)", "y ~ Binomial(20, theta)", "y = 15")


def axes(*problem, kind=None, **values):
    return sb.derive(*problem).plot(kind, **values).axes[0]


def legend(ax):
    return ax.get_legend_handles_labels()[1]


def follows(line, function):
    x, y = line.get_data()
    return len(x) > 100 and np.allclose(y, function(x), rtol=1e-6)


@pytest.mark.parametrize(
    ("law", "oracle"),
    [
        ("Cauchy(0, 1)", stats.cauchy()),
        ("Beta(0.5, 0.5)", stats.beta(0.5, 0.5)),
        ("Normal(1000, sd=0.0001)", stats.norm(1000, 0.0001)),
        ("Pareto(0.5, scale=1)", stats.pareto(0.5)),
        ("Uniform(2, 5)", stats.uniform(2, 3)),
    ],
)
def test_the_window_holds_the_bulk_and_little_else(law, oracle):
    ax = axes(f"X ~ {law}", "p(X)")
    (low, high), (first, last) = ax.get_xlim(), oracle.ppf([0.25, 0.75])
    assert follows(ax.lines[0], oracle.pdf)
    assert oracle.cdf(high) - oracle.cdf(low) > 0.85 and high - low < 20 * (last - first)
    assert 1 < ax.get_ylim()[1] / oracle.pdf(first) < 10


def test_masses_are_bars_and_an_event_is_shaded():
    ax = axes("X ~ Binomial(10, 0.8)", "P(5 < X <= 8)")
    everything, shaded = ax.containers
    assert everything.datavalues == pytest.approx(stats.binom(10, 0.8).pmf(range(11)))
    assert [bar.get_center()[0] for bar in shaded] == pytest.approx([6, 7, 8])


def test_an_interval_is_shaded_between_its_ends():
    (area,) = axes(*COIN, "interval(theta | y, 0.9)").collections
    x = area.get_paths()[0].vertices[:, 0]
    assert (x.min(), x.max()) == pytest.approx(stats.beta(17, 7).interval(0.9))


def test_several_curves_differ_in_more_than_colour():
    ax = axes("X ~ Gamma(a, rate=b)", "p(X)", a=[1, 2, 3], b=2)
    assert legend(ax) == ["$a = 1$", "$a = 2$", "$a = 3$"]
    assert len({line.get_linestyle() for line in ax.lines}) == 3
    assert follows(ax.lines[2], stats.gamma(3, scale=0.5).pdf)


def test_prior_likelihood_and_posterior():
    posterior, prior, likelihood = axes(*COIN, "p(theta | y)").lines
    assert follows(prior, stats.beta(2, 2).pdf) and follows(posterior, stats.beta(17, 7).pdf)
    assert follows(likelihood, stats.beta(16, 6).pdf)


def test_panels_of_updating():
    derived = sb.derive("theta ~ Beta(1, 1)", "y ~ Binomial(n, theta)", "p(theta | y)")
    first, second = derived.plot(n=[0, 50], y=[0, 20]).axes
    assert follows(first.lines[0], stats.beta(1, 1).pdf) and follows(second.lines[0], stats.beta(21, 31).pdf)


def test_a_likelihood_and_its_maximum():
    curve, peak = axes(*COIN[1:], "mle(theta)").lines
    assert follows(curve, lambda p: stats.binom.pmf(15, 20, p))
    assert peak.get_xydata()[0] == pytest.approx([0.75, stats.binom.pmf(15, 20, 0.75)])


def test_a_result_against_its_letter():
    ax = axes("P(D) = p", "P(T | D) = 1", "P(T | not D) = 1/2", "P(D | T)")
    assert follows(ax.lines[0], lambda p: 2 * p / (1 + p))


def test_draws_settle_on_the_density_and_the_mean():
    bars = axes("X ~ Normal(0, 1)", "p(X)", kind="draws", draws=50_000).patches
    centres = [bar.get_center()[0] for bar in bars]
    assert [bar.get_height() for bar in bars] == pytest.approx(stats.norm.pdf(centres), abs=0.03)
    running, mean = axes("X ~ Poisson(4)", "p(X)", kind="running", draws=50_000).lines
    assert running.get_ydata()[-1] == pytest.approx(4, abs=0.05) and mean.get_ydata() == [4, 4]


def test_a_tree_multiplies_along_its_branches():
    ax = axes("P(D+) = 0.1", "P(T+ | D+) = 0.9", "P(T+ | D-) = 0.05", "P(D+ | T+)")
    leaves = [text.get_text() for text in ax.texts if text.get_position()[0] > 2]
    assert leaves == ["$0.09$", "$0.01$", "$0.045$", "$0.855$", "Product"]


def test_your_own_axes_are_used_and_no_setting_changes():
    from matplotlib.figure import Figure

    before, figure = matplotlib.rcParams.copy(), Figure((2, 2))
    _, right = figure.subplots(1, 2)
    assert sb.posterior(sb.Beta(1, 1), sb.Bernoulli("p"), of="p", data=[1, 0]).plot(ax=right) is figure
    assert len(right.lines) == 3 and list(figure.get_size_inches()) == [2, 2]
    assert dict.items(matplotlib.rcParams) == dict.items(before)


@pytest.mark.parametrize(("name", "start"), [("a.pdf", b"%PDF"), ("a.svg", b"<?xml"), ("a.PNG", b"\x89PNG")])
def test_the_command_saves_the_same_bytes_each_time(tmp_path, name, start):
    saved = []
    for _ in range(2):
        assert (
            main(["derive", "X ~ Poisson(m)", "p(X)", "--for", "m=1,3", "--plot", str(tmp_path / name)]) == 0
        )
        saved.append((tmp_path / name).read_bytes())
    assert saved[0] == saved[1] and saved[0].startswith(start)


def test_without_matplotlib_the_message_names_the_extra(tmp_path):
    program = "import sys; sys.modules['matplotlib'] = None; from symbayes.cli.main import main; exit(main())"
    command = [sys.executable, "-c", program, "derive", "X ~ Poisson(1)", "p(X)", "--plot", "a.png"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert run.returncode == 2 and 'pip install "symbayes[plot]"' in run.stderr


def test_numpy_may_be_set_to_raise(tmp_path):
    with np.errstate(all="raise"):
        sb.derive("theta ~ Beta(2, 2)", "y ~ Binomial(2000, theta)", "y = 1500", "p(theta | y)").plot(
            file=tmp_path / "a.svg"
        )
        assert np.geterr()["under"] == "raise"
