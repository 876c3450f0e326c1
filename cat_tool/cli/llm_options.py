"""Command-line options of the LLM engine."""

import click

LLM_ENGINE_ID = "llm"
LLM_OPTIONS = (
    click.option(
        "--llm-allow-remote",
        is_flag=True,
        help="Confirm that this client's text may leave this computer, through --llm-url.",
    ),
    click.option("--llm-instructions", metavar="TEXT", help="The client's style instructions."),
    click.option("--llm-model", metavar="NAME", help="The model, if the server has several."),
    click.option("--llm-url", metavar="URL", help="An OpenAI-compatible server on this computer."),
)


def build_llm_options(
    engine_id: str,
    url: str | None,
    model_name: str | None,
    instructions: str | None,
    allow_remote: bool,
) -> dict[str, str]:
    """Return `EngineSelection.options` for the `--llm-*` values. Opens no connection."""
    if engine_id != LLM_ENGINE_ID:
        if url or model_name or instructions or allow_remote:
            raise click.UsageError(f"the --llm-* options require --engine {LLM_ENGINE_ID}")
        return {}
    if not url:
        raise click.UsageError(f"--engine {LLM_ENGINE_ID} requires --llm-url URL")
    import msgspec

    from cat_tool.drafting.engines.llm.options import (
        LLMOptions,
        parse_server_url,
        validate_server_address,
    )

    confirmed_origin = parse_server_url(url).origin if allow_remote else ""
    options = LLMOptions(url, model_name or "", instructions or "", confirmed_origin)
    validate_server_address(options)
    serialized: dict[str, str] = msgspec.to_builtins(options)
    return serialized
