"""The `cat-tool` command. Each subcommand's module is imported only when it is called."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from cat_tool.cli.path_expansion import enable_path_expansion
from cat_tool.core.crashes import install_crash_log
from cat_tool.core.errors import UserError, format_error

# Maps a command name to ("module:attribute" in this package, summary).
CommandTable = dict[str, tuple[str, str]]

COMMANDS: CommandTable = {
    "open": ("window:run_open", "Open the editor (the default), with a project or a document."),
    "demo": ("window:run_demo", "Open the editor with a new copy of the sample project."),
    "new": ("projects:run_new", "Create a project from documents or folders."),
    "add": ("projects:run_add", "Add documents to a project, or new versions of them."),
    "draft": ("draft:run_draft", "Generate a draft for every unedited segment."),
    "segments": ("projects:run_segments", "List a project's segments."),
    "confirm": ("projects:run_confirm", "Confirm a segment and update the memory."),
    "check": ("check:run_check", "Run the QA checks on a project."),
    "export": ("exports:run_export", "Export the translated documents."),
    "review": (
        "exports:review_group",
        "Export or import a DOCX review table.",
    ),
    "analyse": ("analyze:run_analyze", "Count words by match band, for a quote."),
    "report": ("report:run_report", "Report the effort spent on projects."),
    "package": ("packages:run_package", "Create a project or return package."),
    "merge": ("packages:run_merge", "Merge a return package."),
    "memory": ("memories:memory_group", "Manage translation memories."),
    "train": ("train:run_train", "Build or rebuild a memory's engine."),
    "translate": ("translate:run_translate", "Translate standard input, one segment per line."),
    "serve": ("serve:run_serve", "Serve the JSON Lines protocol on standard input."),
    "replay": ("replay:run_replay", "Simulate post-editing, with and without learning."),
    "score": ("score:run_score", "Score drafts against references."),
    "align": ("main:align_group", "Align words or sentences."),
    "backups": ("backups:run_backups", "List or restore the backups of a project or a memory."),
    "launcher": ("window:run_launcher", "Add cat-tool to the application menu."),
}


class LazyGroup(click.Group):
    """A click group that imports each command in `table` on first use."""

    def __init__(self, *arguments: Any, table: CommandTable, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.table = table

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.table)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.table:
            return None
        module, attribute = self.table[cmd_name][0].split(":")
        command: click.Command = getattr(import_module(f"cat_tool.cli.{module}"), attribute)
        if sys.platform == "win32":
            enable_path_expansion(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in self.table.items()])


class MainGroup(LazyGroup):
    """The root group: defaults to `open`, and reports user errors with exit status 1."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows click would expand %NAME%, $NAME, ~ and wildcards in text arguments too.
        options["windows_expand_args"] = False
        return super().main(*arguments, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0] not in self.table and _is_path_like(args[0])):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click exits silently when the consumer, such as `head`, closes the pipe
        except (UserError, OSError) as error:
            click.echo(f"cat-tool: {format_error(error)}", err=True)
            ctx.exit(1)
        except MemoryError:
            click.echo("cat-tool: out of memory (RAM); close other programs and retry", err=True)
            ctx.exit(1)


def _is_path_like(argument: str) -> bool:
    """Return whether `argument` is a path rather than a mistyped command name."""
    has_path_character = any(character in argument for character in "./\\")
    return not argument.startswith("-") and (has_path_character or os.path.lexists(argument))


@click.group(
    "cat-tool",
    cls=MainGroup,
    table=COMMANDS,
    subcommand_metavar="[PROJECT | DOCUMENT | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="cat-tool")
def root_group() -> None:
    """Translate documents offline, with an MT engine that learns from each correction."""


@click.group(
    "align",
    cls=LazyGroup,
    table={
        "words": ("align_words:run_align_words", "Align the words of parallel lines."),
        "sentences": (
            "align_sentences:run_align_sentences",
            "Align the sentences of a text and its translation.",
        ),
    },
)
def align_group() -> None:
    """Align words or sentences."""


def main() -> None:
    install_crash_log()
    gc.set_threshold(50_000)  # garbage collection during imports is a sixth of the startup time
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # makes sums independent of the CPU count
    os.environ["PYTHONSAFEPATH"] = "1"  # keeps workers from importing from the working directory
    for stream, errors in (sys.stdin, "strict"), (sys.stdout, "replace"), (sys.stderr, "replace"):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    root_group(prog_name="cat-tool")
