"""Shared benchmark code: corpora, subprocess measurement, result output and referee calls.

The referee is the external evaluation program in the shared data directory.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from testing.shared_data import SHARED_DIRECTORY

CLI_COMMAND = [sys.executable, "-m", "cat_tool"]


class ResourceUsage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self):
        return (
            f"{self.wall_seconds:.2f} s, {self.cpu_seconds:.2f} CPU-s, {self.peak_megabytes:.0f} MB"
        )


def report_result(label, target, result):
    print(f"{label:<64}{target:>18}   {result}", flush=True)


def measure_milliseconds(operation):
    """Run `operation`; return its wall-clock and process CPU time in milliseconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    operation()
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def measure_command(*command, stdin=None, stdout=subprocess.DEVNULL):
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdin=stdin, stdout=stdout) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    cpu = usage.ru_utime + usage.ru_stime
    return ResourceUsage(time.perf_counter() - started, cpu, usage.ru_maxrss / 1024)


def run_cli(*arguments, **streams):
    return measure_command(*CLI_COMMAND, *arguments, **streams)


@contextmanager
def create_temporary_home():
    """Yield a temporary directory that is also `CAT_TOOL_HOME` and `XDG_DATA_DIRS`."""
    with tempfile.TemporaryDirectory() as directory:
        os.environ["CAT_TOOL_HOME"] = os.environ["XDG_DATA_DIRS"] = directory
        yield Path(directory)


def read_lines(path):
    return gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")


def write_lines(path, lines):
    path.write_text("".join(line + "\n" for line in lines), "utf-8")
    return path


class Corpus(NamedTuple):
    name: str
    source_lang: str
    target_lang: str

    def __str__(self):
        return f"{self.name.split('-')[0]} {self.source_lang}-{self.target_lang}"

    @property
    def directory(self):
        return SHARED_DIRECTORY / "data" / "mt" / self.name

    def get_paths(self, split):
        return [
            self.directory / f"{split}.{lang}.gz" for lang in (self.source_lang, self.target_lang)
        ]

    def read_pairs(self, split):
        return list(zip(*map(read_lines, self.get_paths(split)), strict=True))

    def create_memory(self, directory, populate=True):
        run_cli("memory", "new", directory, "--from", self.source_lang, "--to", self.target_lang)
        if populate:
            run_cli("memory", "add", directory, "--parallel", *self.get_paths("train"))
        return directory

    def run_referee(self, mode, *arguments):
        command = (
            sys.executable,
            SHARED_DIRECTORY / "referee" / "referee.py",
            mode,
            self.directory,
            *self[1:],
        )
        line = list(map(str, (*command, *arguments)))
        return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)


def get_serve_arguments(memory, *options):
    """Return the referee arguments that start `cat-tool serve` on `memory` with `options`."""
    return "--", *CLI_COMMAND, "serve", memory, *options


MANUALS_ES = Corpus("manuals-en-es", "en", "es")
MANUALS_DE = Corpus("manuals-en-de", "en", "de")
CAPTIONS_DE = Corpus("multi30k-en-de", "en", "de")
NEWS_ES = Corpus("news-en-es", "en", "es")
