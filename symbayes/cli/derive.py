"""Derive results from statements, with the working shown and checked.

Give the statements, then the questions. The last item may be a claim, which is tested:

  symbayes derive "lam ~ Gamma(a, rate=b)" "y[i] ~ Poisson(lam), i = 1..n" "p(lam | y)"
  symbayes derive "X ~ Binomial(n, p)" "Var[X] = n*p*(1-p)"
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from symbayes.cli.files import add_data_option, read_columns, read_items
from symbayes.cli.outcome import SUCCESS, WRONG, complain, described, print_json, status_of
from symbayes.cli.startup import load
from symbayes.errors import Error, InputError
from symbayes.views import PLOTS, TABLES

if TYPE_CHECKING:
    from symbayes.models.model import Model
    from symbayes.notation.asking import Question
    from symbayes.questions.derivation import Derivation
    from symbayes.settings import Settings

_CODE = ("python", "r")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("items", nargs="*", metavar="ITEM", help="a statement, a question or a claim")
    add(
        "-f",
        "--file",
        action="append",
        default=[],
        help="read items first from FILE, one a line; - for stdin",
    )
    add_data_option(parser)
    add(
        "--format",
        choices=("text", "latex", "markdown", *_CODE),
        help="text unless --standalone is given; python and r write a function",
    )
    add("--json", action="store_true", help="print a JSON list with one record for each question")
    add("--result-only", action="store_true", help="leave out the working")
    add("--brief", action="store_true", help="show fewer steps")
    add("--standalone", action="store_true", help="print a whole LaTeX document")
    add("--no-check", action="store_true", help="skip the numerical cross-check")
    add("--table", action="store_true", help="print a table for the last question, in place of the working")
    add("--plot", metavar="FILE", help="save a plot for the last question, as .pdf, .svg or .png")
    kinds = list(dict.fromkeys((*TABLES, *PLOTS)))
    add("--kind", choices=kinds, metavar="KIND", help=f"of table or plot: {', '.join(kinds)}")
    add(
        "--for",
        dest="values",
        action="append",
        default=[],
        metavar="a=VALUES",
        help="values for the table or plot, such as lam=1.5,4 or theta=0.1..0.9",
    )


def run(options: argparse.Namespace) -> int:
    """A question that fails is reported, and the others are still answered."""
    if options.standalone and options.format not in (None, "latex"):
        raise InputError("--standalone makes a LaTeX document, so it goes with --format latex only.")
    if (options.kind or options.values) and not (options.table or options.plot):
        raise InputError("--kind and --for go with --table or --plot FILE.")
    if not options.items and not options.file:
        raise InputError(
            'Give some statements and a question, as in: symbayes derive "X ~ Poisson(lam)" "E[X]"'
        )
    respond = load("symbayes.notation.derive").respond
    from symbayes.settings import find_settings

    settings = find_settings()
    model, questions = _read(options, settings)
    outcomes: list[Derivation | Error] = []
    for question in questions:
        try:
            outcomes.append(respond(model, question, settings, check=not options.no_check))
        except Error as error:
            outcomes.append(error)
    errors = [outcome for outcome in outcomes if isinstance(outcome, Error)]
    answers = [outcome for outcome in outcomes if not isinstance(outcome, Error)]
    table = None if errors else _table_and_plot(answers, options)
    if options.json:
        records = [described(o) if isinstance(o, Error) else o.json() for o in outcomes]
        records[-1] |= {"table": table} if table else {}
        print_json(records)
    else:
        if answers:
            print(_written(answers, table, options).rstrip("\n"), flush=True)
        for failure in errors:
            complain(failure)
    return max([SUCCESS, *map(status_of, errors), *(WRONG for answer in answers if answer.result is False)])


def _read(options: argparse.Namespace, settings: Settings) -> tuple[Model, list[Question]]:
    from symbayes.notation.derive import read_asked
    from symbayes.notation.syntax import NotationError

    lines = [line for path in options.file for line in read_items(path)]
    data = read_columns(options.data)
    try:
        return read_asked([*(item for item, _ in lines), *options.items], data, settings)
    except NotationError as error:
        if places := [
            place for item, place in lines if item.removeprefix("check").strip(": ") == error.source
        ]:
            error.add_note(places[-1])
        raise


def _format(options: argparse.Namespace) -> str:
    return "latex" if options.standalone else options.format or "text"


def _table_and_plot(answers: list[Derivation], options: argparse.Namespace) -> str | None:
    """Save the plot and give the table, as far as they are wanted. With both, a kind goes where it fits."""
    from symbayes.views.values import named

    values, kind = dict(map(named, options.values)), options.kind
    if options.plot:
        from symbayes.views.plots import plot

        plot(answers, kind if kind in PLOTS or not options.table else None, values, options.plot)
    if not options.table:
        return None
    kind = kind if kind in TABLES or not options.plot else None
    return answers[-1].table(kind, **values).written(_format(options))


def _written(answers: list[Derivation], table: str | None, options: argparse.Namespace) -> str:
    from symbayes.display.render import standalone
    from symbayes.questions.derivation import together

    if options.format in _CODE:
        names = ["f"] if len(answers) == 1 else [f"f{i + 1}" for i in range(len(answers))]
        return "\n\n".join(a.source(options.format, name) for a, name in zip(answers, names, strict=True))
    body = table or together(answers, _format(options), result_only=options.result_only, brief=options.brief)
    return standalone(body) if options.standalone else body
