"""The command line. Each command is a module that parses, calls the library and renders."""

import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Any

import click

from wrapsmith.cli import interrupts
from wrapsmith.cli.terminal import say
from wrapsmith.errors import Notice, WrapsmithError

COMMANDS = (
    "suggest",
    "learn",
    "extract",
    "check",
    "repair",
    "studio",
    "login",
    "crawl",
    "run",
    "changes",
    "digest",
    "export",
    "merge",
)


class _Commands(click.Group):
    """Imports only the command that is run, and turns errors into exit codes."""

    def main(self, args: Sequence[str] | None = None, *rest: Any, **settings: Any) -> Any:
        # On Windows, click would expand globs, `~` and variables in every argument, even in a value such as `$$$`.
        settings.setdefault("windows_expand_args", False)
        with interrupts.enforced() if args is None else nullcontext():
            return super().main(args, *rest, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"wrapsmith.cli.{cmd_name}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"There is no command {args[0]!r}. The commands are {', '.join(COMMANDS)}.")
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _warn_of_two_outputs(command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", Notice)
                warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
                return super().invoke(ctx)
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, click.Abort | click.exceptions.Exit):
                raise
            if interrupts.is_cause_of(error):
                say("Interrupted.")
                ctx.exit(interrupts.EXIT_CODE)
            if isinstance(error, WrapsmithError):
                say(f"Error: {error}")
                ctx.exit(error.exit_code)
            if isinstance(error, BrokenPipeError):
                # Python would complain when it flushes stdout on the way out.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                ctx.exit(0)
            raise


def _warn_of_two_outputs(command: click.Command, arguments: list[str]) -> None:
    parser = command.make_parser(click.Context(command, resilient_parsing=True))
    if sum("-o" in option.opts for option in parser.parse_args(list(arguments))[2]) > 1:
        say("Warning: -o is given more than once, and only the last is written.")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="wrapsmith")
def main() -> None:
    """Learn a web scraper from examples, and run it.

    Start with suggest, which needs only a page. To choose the values yourself, use learn, or studio if you would rather
    click. Each writes a wrapper: a file of rules that the other commands run.
    The examples in each command's help run in a clone of wrapsmith.

    \b
    Example:
      wrapsmith learn examples/shop/page-1.html -o books.toml --list -f title=Dune -f title=Emma
      wrapsmith extract books.toml examples/shop/page-2.html
    """
