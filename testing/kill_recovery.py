"""Kill the window, the engine or a service at seeded random times, and check for data loss."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cat_tool.drafting.model_builder import get_model_store, read_build_record
from cat_tool.filters.entries import ImportOptions, UnitEntry
from cat_tool.filters.imports import read_units
from cat_tool.services.memories.memory_operations import add_entries, create_memory
from cat_tool.services.projects.lifecycle import create_project, open_project
from testing.kill_workloads import IMPORT_UNIT_COUNT, PACKAGE_SEGMENT_COUNT
from translations_db.records.enums import UnitKind

SEGMENT_COUNT = 300
TIMEOUT_SECONDS = 600
COMMAND = [sys.executable, "-m", "cat_tool"]
SERVICE_WORKLOADS = ("confirm", "add_pairs", "export", "merge")
WINDOW_WORKLOADS = ("window", "window and engine", "engine under the window")
ENGINE_WORKLOADS = ("serve", "train")


def create_fixture_project(directory):
    with create_memory(directory / "memory", "en", "es") as memory:
        pairs = (
            UnitEntry(f"Open tray {n}.", f"Abra la bandeja {n}.") for n in range(IMPORT_UNIT_COUNT)
        )
        add_entries(memory, pairs, "start")
    (directory / "a.txt").write_text("".join(f"Close tray {n}.\n\n" for n in range(SEGMENT_COUNT)))
    create_project(directory / "job.catproj", [directory / "a.txt"], memory=directory / "memory")


def kill_process_and_verify_data(directory, kind, iteration):
    """Kill the workload `kind` and assert that no data is lost. Return the event count."""
    random_generator = random.Random(f"{kind} {iteration}")
    marker = f"r{random_generator.getrandbits(24):x}"
    if kind == "serve":
        events = kill_server(directory, marker, random_generator)
    else:
        events = kill_workload(
            directory, kind, marker, random_generator, step_count=(iteration + 1) % 3
        )
    with open_project(directory / "job.catproj", exclusive=True) as project:
        assert project.flush_outbox()
        check_segments(project, events)
        check_memory(project, events)
        for file in project.path, project.memory.path:
            with closing(sqlite3.connect(file)) as connection:
                assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    check_exports(directory / "out", events)
    if kind in ENGINE_WORKLOADS:
        check_engine(directory / "memory", events)
    return len(events)


@contextmanager
def spawn_process_group(command):
    """Start `command` in a new process group, and kill that group on exit."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    root = Path(__file__).parents[1]
    with subprocess.Popen(
        command, **pipes, cwd=root, env=environment, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def kill_workload(directory, kind, marker, random_generator, step_count):
    """Start the workload `kind`, wait for `step_count` steps, and kill it during the next step.

    Counting steps makes the timing independent of CPU speed.
    """
    workload = "window" if kind in WINDOW_WORKLOADS else kind
    command = [sys.executable, "-m", "testing.kill_workloads", workload, directory, marker]
    with spawn_process_group(command) as process:
        events = wait_for_steps(process, 1 + step_count)  # the first event reports startup
        end_times = [event["time"] for event in events if "typed" not in event]
        step_seconds = end_times[-1] - end_times[-2] if step_count else 0.2
        time.sleep(
            random_generator.uniform(0, 4 if kind in WINDOW_WORKLOADS else 1.2 * step_seconds)
        )
        if kind == "engine under the window":
            while not (engines := list_child_pids(process.pid)):
                events += wait_for_steps(process, 1)
            for engine in engines:
                with suppress(ProcessLookupError):
                    os.kill(engine, signal.SIGKILL)
            engine_kill_time = time.time()
            while events[-1]["time"] < engine_kill_time + 1:  # typing and confirming must continue
                events += wait_for_steps(process, 1)
        assert process.poll() is None, "the workload exited before the kill"
        (os.kill if kind == "window" else os.killpg)(process.pid, signal.SIGKILL)
        kill_time = time.time()
        events += [json.loads(line) for line in process.stdout if line.endswith(b"\n")]
    return [event for event in events[1:] if "typed" not in event or event["time"] < kill_time - 1]


def wait_for_steps(process, step_count):
    """Return the events of `process` until `step_count` steps end, not counting keystroke
    events.
    """
    events, watchdog = [], threading.Timer(TIMEOUT_SECONDS, process.kill)
    watchdog.start()
    for line in process.stdout:
        events.append(json.loads(line))
        if not (step_count := step_count - ("typed" not in events[-1])):
            break
    watchdog.cancel()
    assert not step_count, "the workload timed out or exited"
    return events


def list_child_pids(parent_pid):
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    return [int(pid) for pid, ppid in map(str.split, table.splitlines()) if int(ppid) == parent_pid]


def kill_server(directory, marker, random_generator):
    keys = [f"{marker}-{sequence_number}" for sequence_number in range(300)]
    requests = (
        {"op": "learn", "id": key, "source": f"Lid {key}", "target": "Tapa"} for key in keys
    )
    with spawn_process_group([*COMMAND, "serve", directory / "memory"]) as server:
        server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
        server.stdin.flush()
        responses = [server.stdout.readline() for _ in range(random_generator.randint(1, 200))]
        time.sleep(random_generator.uniform(0, 0.01))
        os.killpg(server.pid, signal.SIGKILL)
        responses += server.stdout.readlines()
    assert all(json.loads(response) == {} for response in responses)
    return [{"learned": key} for key, _ in zip(keys, responses, strict=False)]


def check_segments(project, events):
    rows = {row.id: row for row in project.list_segments()}
    assert [row.number for row in rows.values()] == list(range(1, SEGMENT_COUNT + 1))
    for event in events:
        for segment_id in event.get("confirmed", ()):
            assert event["text"] in [
                change.target for change in project.list_history(segment_id)
            ], event
        if segment_id := event.get("typed"):
            assert rows[segment_id].target.startswith(event["text"]), event
    merges = Counter(
        change.target
        for segment_id in list(rows)[: 6 * PACKAGE_SEGMENT_COUNT]
        for change in project.list_history(segment_id)
        if change.action == "confirm" and "merged" in change.target
    )
    assert set(merges.values()) <= {PACKAGE_SEGMENT_COUNT}, "partial merge"


def check_memory(project, events):
    units = list(project.memory.stream_own_units())
    targets_by_key = {unit.key: unit.target for unit in units}
    assert all(
        targets_by_key.get(row.id) == row.target
        for row in project.list_segments()
        if row.status.is_confirmed
    )
    assert all(event["learned"] in targets_by_key for event in events if "learned" in event)
    imports = Counter(unit.origin for unit in units if unit.kind is UnitKind.IMPORTED)
    assert set(imports.values()) == {IMPORT_UNIT_COUNT}, "partial import"
    assert all(event["imported"] in imports for event in events if "imported" in event)


def check_exports(directory, events):
    """Assert that the exports in `events` exist, and that the files in `directory` are complete.

    On Linux, remaining temporary files are also checked.
    """
    assert all(
        (directory / name).exists() for event in events for name in event.get("exported", ())
    )
    for path in directory.glob("*" if sys.platform == "linux" else "[!.]*"):
        content = path.read_bytes()
        assert content.rstrip().endswith(b"</tmx>") or content.count(b"\n\n") == SEGMENT_COUNT, path
    if (tmx := directory / "memory.tmx").exists():
        assert len(list(read_units(tmx, ImportOptions("en", "es")))) >= IMPORT_UNIT_COUNT


def check_engine(memory, events):
    build = read_build_record(get_model_store(memory).get_current_directory())
    assert all(build.revision >= event.get("trained", 0) for event in events), (
        "the model is older than acknowledged"
    )
    draft = subprocess.check_output([*COMMAND, "translate", memory], input=b"Open tray 7.\n")
    assert b"bandeja" in draft, "the engine did not recover"
