"""The `serve` command."""

from pathlib import Path
from typing import Any

import click

from cat_tool.cli.engine_options import EngineOptions, add_engine_options
from cat_tool.cli.terminal import PATH_TYPE


@click.command("serve")
@click.argument("memory", type=PATH_TYPE)
@add_engine_options
def run_serve(memory: Path, **options: Any) -> None:
    """Serve requests, one JSON object per line, until standard input is closed.

    For example {"op": "translate", "source": "Open the cover."}. The main operations are
    translate, complete, learn, forget and match.
    """
    from cat_tool.drafting.server.loop import serve_requests
    from cat_tool.drafting.server.reader import RequestReader
    from cat_tool.drafting.server.streams import detach_standard_streams

    input_stream, output_stream = detach_standard_streams()
    config = EngineOptions(**options).create_pipeline_config(memory)
    serve_requests(config, RequestReader(input_stream), output_stream)
