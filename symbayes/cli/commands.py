"""Choose a subcommand and run it. Nothing here, or in a subcommand's `add_arguments`, may import SymPy."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from symbayes.cli.console import prepared
from symbayes.cli.outcome import PIPE_CLOSED, complain
from symbayes.errors import Error

# Each is a module of this package, with a docstring, `add_arguments(parser)` and `run(options) -> status`.
COMMANDS = ("derive", "check", "grade", "build")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"symbayes {version('symbayes')}")
        parser.exit()


def _options(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="symbayes",
        description="Probability and Bayesian results in closed form, with the working shown and checked.",
        epilog="Exit status: 0 for success, 1 if the mathematics is wrong, 2 for unusable input.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"symbayes.cli.{name}")
        about = module.__doc__ or ""
        command = commands.add_parser(
            name,
            help=about.partition("\n")[0],
            description=about,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
        # Only a subcommand's own parser lets options stand between its positional arguments.
        if arguments and arguments[0] == name:
            return command.parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)


def run(arguments: Sequence[str] | None) -> int:
    sys.stdout, sys.stderr = prepared(sys.stdout), prepared(sys.stderr)
    try:
        options = _options(sys.argv[1:] if arguments is None else arguments)
        try:
            status = options.run(options)
        except Error as error:
            status = complain(error, as_json=options.json)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status
