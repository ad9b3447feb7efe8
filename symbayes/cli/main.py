"""The `symbayes` command. It imports nothing until it is ready for Ctrl-C."""

INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> int:
    try:
        from symbayes.cli.commands import run

        return run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
