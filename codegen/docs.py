"""Generate the tool reference, docs/tools.md."""

from codegen.model import NOTICE, Argument, Source, Tool

INTRODUCTION_MARKDOWN = """\
# Tools

The platform tools, the same in both SDKs. [The schema](schema.md) says how arguments are read
and how to add a tool. MCP clients that namespace tools see them with the prefix `{prefix}`.

A tool's effect says what a successful call means for the turn: `reply` and `decline` answer the
message, `act` completes the turn without answering, and `observe` does neither.

## Capabilities

A tool that needs a capability is there only when that capability is on. One with a platform flag
also needs the deployment to report that flag. `CAPABILITY_DEFAULTS` holds three sets: `link` is
what TypeScript's `linkOptions.capabilities` starts from, `accessor` what the schema accessors
return unasked, and `adapter` what a built-in adapter offers its model unasked. A TypeScript
adapter offers only those that the link has on.
"""


def emit_files(source: Source) -> dict[str, str]:
    """Return the text of docs/tools.md, keyed by its path."""
    markdown_blocks = [
        f"<!-- {NOTICE} -->",
        INTRODUCTION_MARKDOWN.format(prefix=source.settings["mcpToolPrefix"]).strip(),
        _render_capabilities(source),
    ]
    for category in source.settings["categories"]:
        markdown_blocks.append(f"## {category.capitalize()}")
        for tool in source.tools:
            if tool.category == category:
                markdown_blocks += _render_tool(tool)
    return {"docs/tools.md": "\n\n".join(markdown_blocks) + "\n"}


def render_table(heading: list[str], rows: list[list[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in [heading, ["---"] * len(heading), *rows]
    )


def _render_capabilities(source: Source) -> str:
    capability_defaults = source.settings["defaults"]
    default_sets = {
        "`link`": capability_defaults["link"],
        "`accessor`": capability_defaults["accessor"],
        "`adapter`, Python": capability_defaults["adapter"]["python"],
        "`adapter`, TypeScript": capability_defaults["adapter"]["typescript"],
    }
    rows = [
        [
            f"`{name}`",
            f"`{entry['flag']}`" if "flag" in entry else "",
            *(
                "on" if name in capability_names else "off"
                for capability_names in default_sets.values()
            ),
        ]
        for name, entry in source.settings["capabilities"].items()
    ]
    return render_table(["Capability", "Platform flag", *default_sets], rows)


def _render_tool(tool: Tool) -> list[str]:
    trait_sentences = [f"Effect: `{tool.effect}`.", "Writes." if tool.writes else "Writes nothing."]
    if tool.room_scoped:
        trait_sentences.append("Acts on one room.")
    if tool.capability:
        trait_sentences.append(f"Needs `{tool.capability}`.")
    markdown_blocks = [f"### `{tool.name}`", tool.description, " ".join(trait_sentences)]
    if tool.arguments:
        markdown_blocks.append(
            render_table(
                ["Argument", "Value", "Meaning"], [*map(_render_argument_row, tool.arguments)]
            )
        )
    if tool.rules:
        markdown_blocks.append("\n".join(f"- {rule.error_message}" for rule in tool.rules))
    return markdown_blocks


def _render_argument_row(argument: Argument) -> list[str]:
    description = argument.visible_schema["description"]
    description += "".join(f" Also accepted as `{alias}`." for alias in argument.aliases)
    name = f"`{argument.name}`" + (" (required)" if argument.required else "")
    return [name, argument.expected, description]
