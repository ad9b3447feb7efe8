"""Every kind of plot."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import point_of, quantity
from symbayes.display.tree import Rounded
from symbayes.distributions.distribution import Distribution
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.questions.derivation import Derivation
from symbayes.views import PLOTS
from symbayes.views.canvas import COLOURS, DASHES, MARKERS, PALE, Figure, dressed, format_of, picture
from symbayes.views.curves import POINTS, Curve, stretch, window_of
from symbayes.views.drawing import (
    MOST_BARS,
    draw,
    dress,
    ends_of,
    family_label,
    label,
    shade,
    window_for,
    with_value,
)
from symbayes.views.subject import (
    OF_THE_LIKELIHOOD,
    Case,
    Subject,
    given_values,
    in_numbers,
    needing,
    span,
)
from symbayes.views.tree import tree

MOST_PANELS, MOST_DRAWS = 24, 10**6
_DRAWS, _SEED = Symbol("draws"), Symbol("seed")


@np.errstate(all="ignore")
def plot(
    derivations: Sequence[Derivation],
    kind: str | None,
    values: Mapping[str, object],
    file: str | Path | None = None,
    ax: Any = None,
) -> Any:
    """The figure for the last derivation. A plot of densities takes in the others that are distributions."""
    format = format_of(file) if file is not None else ""
    subject = Subject.of(derivations[-1], values, ("draws", "seed") if kind in ("draws", "running") else ())
    others = [replace(subject, derivation=d) for d in derivations[:-1] if isinstance(d.answer, Distribution)]
    others = others if isinstance(subject.derivation.answer, Distribution) else []
    kind = kind or ("density" if others else _fitting(subject))
    if kind not in PLOTS:
        raise InputError(f"There is no plot {kind!r}. The kinds are {', '.join(PLOTS)}.")
    figure = Figure() if ax is None else np.ravel(ax)[0].figure
    if kind == "updates":
        _updates(subject, figure, ax)
    else:
        ax = figure.subplots() if ax is None else np.ravel(ax)[0]
        makers: dict[str, Callable[[Subject, Any], None]] = {
            "density": lambda subject, ax: _densities([*others, subject], ax),
            "posterior": _posterior,
            "likelihood": _likelihood,
            "curve": _curve,
            "draws": _histogram,
            "running": _running_mean,
            "tree": tree,
        }
        makers[kind](subject, ax)
        if names := ax.get_legend_handles_labels()[1]:
            ax.legend(frameon=False, fontsize="small", handlelength=2.6, ncols=(len(names) + 3) // 4)
    if file is not None:
        try:
            Path(file).write_bytes(picture(figure, format))
        except OSError as error:
            raise InputError(f"{file} cannot be written: {error.strerror}.") from None
    return figure


def _fitting(subject: Subject) -> str:
    found = subject.derivation.answer
    if subject.kind in OF_THE_LIKELIHOOD:
        return "likelihood"
    if not subject.model.factors:
        return "curve" if isinstance(found, Expr) and found.free_symbols else "tree"
    if isinstance(found, Distribution):
        x = subject.variable
        if subject.given and any(x in law.letters for law, _ in subject.model.factors):
            several = any(len(values) > 1 for s, values in subject.values.items() if s != x)
            return "updates" if several else "posterior"
        return "density"
    free = found.free_symbols - {s for s, values in subject.values.items() if len(values) == 1}
    free |= found.free_symbols & {point_of(subject.derivation.question)}
    return "curve" if free and isinstance(found, Expr) else "density"


def _densities(subjects: Sequence[Subject], ax: Any) -> None:
    """With one curve, what the question asks for is shaded or marked."""
    subject, curves, names = subjects[-1], [], []
    for each in subjects:
        law = each.law()
        for case in each.cases(law.variable, each.variable):
            numeric = in_numbers(law, case)
            curves.append(Curve.of(numeric))
            whose = label(each, each.derivation.question) if len(subjects) > 1 else ""
            names.append(label(each, *each.differing(case)) or family_label(each, numeric) or whose)
    if len(curves) > 1:
        draw(ax, curves, names, window_for(subject, curves))
    else:
        event, marks, words = _asked(subject, curves[0].x, case)
        window = window_for(subject, curves, marks)
        draw(ax, curves, [""], window)
        ax.set_title(names[0], fontsize="medium")
        if event is not None:
            shade(ax, curves[0], event, window, marks, words)
        elif marks:
            ax.axvline(marks[0], color=COLOURS[1], linestyle="--", label=words)
        ax.set_ylim(top=ax.get_ylim()[1] * (1.1 if words else 1))
    dress(ax, subject, curves[-1], Symbol("Value") if len({curve.x for curve in curves}) > 1 else None)


def _asked(subject: Subject, x: Symbol, case: Case) -> tuple[Basic | None, list[float], str]:
    """The event to shade, the points that must be in view, and the words for the legend."""
    question, found = substitute(subject.derivation.question, case), subject.derivation.answer
    kind, event = subject.kind, None
    if kind not in ("P", "cdf", "sf", "interval", "hdi", "quantile", "E", "mode", "median"):
        return None, [], ""
    if letters := (found := substitute(found, case)).free_symbols:
        raise needing(letters)
    if isinstance(found, sympy.Tuple):
        low, high = found
        level = f"{float(100 * question.operands[1]):g}% {'highest-density ' * (kind == 'hdi')}interval"
        words = f"{level}, {label(subject, Rounded(low))} to {label(subject, Rounded(high))}"
        return (
            sympy.And(x >= sympy.Rational(float(low)), x <= sympy.Rational(float(high))),
            [float(low), float(high)],
            words,
        )
    if not isinstance(found, Expr) or not found.is_finite:
        return None, [], ""
    words = label(subject, with_value(question, found))
    if kind == "P":
        event = substitute(question.operands[0], {subject.variable: x})
    elif kind in ("cdf", "sf"):
        event = x <= point_of(question) if kind == "cdf" else x > point_of(question)
    else:
        return None, [float(found)], words
    comparisons = (c.args for c in event.atoms(sympy.Rel) if x in c.args)
    return event, [float(side) for sides in comparisons for side in sides if side.is_number], words


def _one_case(subject: Subject, *but: Basic) -> Case:
    case, *others = subject.cases(*but)
    if others:
        raise InputError("This plot takes one value for each letter.")
    return case


def _posterior(subject: Subject, ax: Any) -> None:
    """The likelihood, and a prior that is improper, are scaled to an area of 1 across the plot."""
    theta = subject.variable
    priors = [law for law, _ in subject.model.factors if law.variables == (theta,)]
    if not (subject.given and priors):
        raise InputError("This plot needs a posterior, such as p(theta | y).")
    case = _one_case(subject, theta)
    after = in_numbers(subject.law(), case)
    before = in_numbers(priors[0], case)
    prior, posterior = Curve.of(before, normalise=False), Curve.of(after)
    (likelihood,), _ = subject.likelihoods([case])
    low, high = window_of([posterior])
    width = high - low
    near = [c for c in (prior, likelihood) if c.bulk and c.bulk[1] - c.bulk[0] < 3 * width]
    window = window_for(subject, [posterior, *near])
    improper = prior.bulk is None
    prior = prior.with_unit_area(window) if improper else Curve.of(before)
    curves = [posterior, prior, likelihood.with_unit_area(window)]
    names = [
        f"Posterior {family_label(subject, after)}",
        "Prior (scaled)" if improper else f"Prior {family_label(subject, before)}",
        "Likelihood (scaled)",
    ]
    draw(
        ax,
        curves,
        names,
        window,
        min(max(c.height(window) for c in curves if c.bulk), 3 * posterior.height(window)),
    )
    dress(ax, subject, posterior)


def _updates(subject: Subject, figure: Any, axes: Any) -> None:
    stages = subject.stages()
    if not subject.model.factors or len(stages) > MOST_PANELS:
        raise InputError(f"Panels need a posterior such as p(theta | y), in up to {MOST_PANELS} stages.")
    laws = [in_numbers(stage.subject.law(), stage.case) for stage in stages]
    curves = list(map(Curve.of, laws))
    # A vague prior would squeeze every later panel into a spike.
    bounded = all(math.isfinite(end) for end in curves[0].ends)
    window = window_for(subject, curves if bounded or len(curves) < 3 else curves[1:])
    columns = min(len(stages), 2 if len(stages) == 4 else 3)
    if axes is None:
        figure.set_size_inches(6.4, 0.5 + 1.45 * (rows := math.ceil(len(stages) / columns)))
        axes = [figure.add_subplot(rows, columns, k + 1) for k in range(len(stages))]
    if np.size(axes) < len(stages):
        raise InputError(f"There are {len(stages)} panels, so give that many axes.")
    for k, (stage, law, curve, ax) in enumerate(zip(stages, laws, curves, np.ravel(axes), strict=False)):
        draw(ax, [curve], [""], window)
        if not curve.discrete:
            shade(ax, curve, S.true, window, [], "")
        dress(ax, subject, curve)
        title = f"{label(subject, *stage.seen) or 'Prior'}\n{family_label(subject, law)}"
        ax.set_title(title.strip(), fontsize="small")
        ax.tick_params(labelsize="small")
        ax.set(
            ylabel=ax.get_ylabel() * (k % columns == 0), xlabel=ax.get_xlabel() * (k + columns >= len(stages))
        )


def _likelihood(subject: Subject, ax: Any) -> None:
    """A likelihood too small for floats, or whose constant is unknown, is shown relative to its peak."""
    theta = subject.variable
    case = _one_case(subject, theta)
    (curve,), relative = subject.likelihoods([case])
    try:
        best = substitute(subject.ask("mle", theta, given=()).answer, case)
        marks = [float(best)] if isinstance(best, Expr) and best.is_finite else []
    except (Undefined, NoClosedForm):
        marks = []
    window = window_for(subject, [curve], marks if curve.bulk else [*marks, *(5 * mark for mark in marks)])
    at = curve.grid(window)
    heights = curve.log(at)
    top = heights[np.isfinite(heights)].max(initial=-1e300)
    name = label(subject, quantity("likelihood", theta))
    if relative or abs(top) > 500:
        curve, name = replace(curve, log_scale=top), f"{name}, relative to its maximum"
    if subject.kind == "loglikelihood":
        height, name = curve.log, f"log {name}"
        ax.plot(at, height(at), color=COLOURS[0], linewidth=1.7)
        ax.set(xlim=window, ylim=(top - curve.log_scale - 8, top - curve.log_scale + 1))
    else:
        height = curve.__call__
        draw(ax, [curve], [""], window, 1.1 * curve.height(window))
    for mark in marks:
        words = f"Maximum at {label(subject, with_value(theta, best))}"
        ax.plot(
            mark,
            height(np.array([mark])),
            "o",
            color=COLOURS[1],
            label=words,
            clip_on=not window[0] <= mark <= window[1],
        )
        ax.vlines(mark, ax.get_ylim()[0], height(np.array([mark])), COLOURS[1], ":")
    dressed(ax, label(subject, theta), name, whole=curve.discrete)


def _curve(subject: Subject, ax: Any) -> None:
    """A result against one of its letters."""
    derivation = subject.derivation
    if not isinstance(derivation.answer, Expr):
        raise InputError("A curve needs a result that is a formula in some letter.")
    x, function = subject.axis(derivation.answer), derivation.numeric()
    settings = subject.cases(x)
    if len(settings) > len(COLOURS):
        raise InputError(f"One plot holds at most {len(COLOURS)} curves, and here are {len(settings)}.")
    domains = [span(x, given_values(derivation.facts, case)) for case in settings]
    window = stretch(min(float(d.lower) for d in domains), max(float(d.upper) for d in domains))
    if x in subject.values:
        window = ends_of(subject.values[x])
    elif x == point_of(derivation.question) and subject.kind in ("pdf", "logpdf", "cdf", "sf"):
        law = subject.law()
        window = window_of([Curve.of(in_numbers(law, case)) for case in settings])
    shown = []
    for k, (case, (lower, upper, whole)) in enumerate(zip(settings, domains, strict=True)):
        low, high = max(window[0], float(lower)), min(window[1], float(upper))
        if low >= high:
            raise InputError(f"{x} lies between {lower} and {upper}, so give it a range there.")
        at = np.linspace(low, high, POINTS + 1)
        at = (
            np.unique(np.round(at))
            if whole
            else np.clip(at, low + 1e-9 * (high - low), high - 1e-9 * (high - low))
        )
        shown.append(function(**{s.name: float(v) for s, v in case.items()} | {x.name: at}) + 0 * at)
        style = (
            {"marker": MARKERS[k], "markersize": 4, "linewidth": 0.6} if len(at) < 60 else {"linewidth": 1.7}
        )
        name = label(subject, *subject.differing(case))
        ax.plot(at, shown[-1], color=COLOURS[k], linestyle=DASHES[k], label=name, **style)
    heights = np.concatenate(shown)
    if len(heights := heights[np.isfinite(heights)]):
        # A pole would flatten all the rest.
        low, high = np.quantile(heights, (0.03, 0.97))
        if np.ptp(heights) > 20 * (high - low) > 0 and np.ptp(heights) > 1:
            ax.set_ylim(
                max(heights.min(), 2 * low - high) - (high - low) / 20,
                min(heights.max(), 2 * high - low) + (high - low) / 20,
            )
    dressed(ax, label(subject, x), label(subject, derivation.question), whole=domains[0].discrete)


def _simulated(subject: Subject) -> tuple[Curve, np.ndarray, Case, str]:
    law = subject.law()
    case = _one_case(subject, law.variable, subject.variable)
    size, seed = case.pop(_DRAWS, S(1000)), case.pop(_SEED, S.Zero)
    if not (size.is_Integer and 2 <= size <= MOST_DRAWS and seed.is_Integer and seed >= 0):
        raise InputError(f"draws is a whole number from 2 to {MOST_DRAWS}, and seed one from 0 up.")
    curve = Curve.of(law := in_numbers(law, case))
    return curve, curve.draws(int(size), int(seed)), case, family_label(subject, law)


def _histogram(subject: Subject, ax: Any) -> None:
    """Each bar is a share of all the draws, those out of view included."""
    curve, draws, _, name = _simulated(subject)
    window, words = window_for(subject, [curve]), f"{len(draws)} draws"
    at = curve.grid(window)
    if curve.discrete and len(at) <= MOST_BARS:
        heights, width = np.array([np.mean(draws == v) for v in at]), 0.8 * np.diff(at).min(initial=1)
        ax.plot(at, curve(at), "o", color=COLOURS[2], markersize=4, label=name or "Mass")
    else:
        low, high = max(window[0], curve.ends[0]), min(window[1], curve.ends[1])
        count = min(60, round(2 * len(draws) ** 0.4))
        width = math.ceil((high - low) / count) if curve.discrete else (high - low) / count
        edges = (math.floor(low) - 0.5 if curve.discrete else low) + width * np.arange(count + 1)
        ax.plot(at, curve(at), color=COLOURS[2], linewidth=1.7, label=name or "Density")
        at, heights = edges[:-1] + width / 2, np.histogram(draws, edges)[0] / len(draws) / width
    ax.bar(at, heights, width, color=PALE, edgecolor=COLOURS[0], linewidth=0.6, label=words)
    ax.set_ylim(0, 1.2 * max(heights.max(), curve.height(window)))
    dress(ax, subject, curve)


def _running_mean(subject: Subject, ax: Any) -> None:
    _, draws, case, name = _simulated(subject)
    counts = np.unique(np.linspace(1, len(draws), 2000).astype(int))
    ax.plot(
        counts,
        np.cumsum(draws, dtype=float)[counts - 1] / counts,
        color=COLOURS[0],
        label="Mean of the draws so far",
    )
    try:
        mean = subject.ask("E", subject.variable)
        value = substitute(mean.answer, case)
        if value.is_finite and all(Facts().decide(need.substituted(case)) for need in mean.needs):
            words = label(subject, with_value(mean.question, value))
            ax.axhline(float(value), color=COLOURS[1], linestyle="--", label=words)
    except (Undefined, NoClosedForm):
        pass
    ax.set_title(name, fontsize="medium")
    ax.set_xlim(0, len(draws))
    dressed(ax, "Number of draws", "Running mean", whole=True)
