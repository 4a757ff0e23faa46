"""Simulates Anthropic's prompt cache, so that tests can measure the effect of breakpoints."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass

from band.testing.model.request import Json, Usage
from band.testing.model.response import estimate_tokens
from band.testing.model.wires.base import to_blocks

# The number of blocks that the provider searches for a cache entry, including the breakpoint.
LOOKBACK_BLOCKS = 20


@dataclass(frozen=True)
class Prefix:
    """A prompt up to the end of one block."""

    digest: bytes
    tokens: int
    is_breakpoint: bool


class PromptCache:
    """Stores the cached prompt prefixes, which never expire."""

    def __init__(self, minimum_tokens: int) -> None:
        self._minimum_tokens = minimum_tokens
        self._cached_digests: set[bytes] = set()

    def record_prompt(self, body: Json) -> Usage:
        """Read the longest cached prefix, cache up to the last breakpoint, and return the usage."""
        prefixes = compute_prefixes(body)
        breakpoint_indexes = [
            index
            for index, prefix in enumerate(prefixes)
            if prefix.is_breakpoint and prefix.tokens >= self._minimum_tokens
        ]
        hit_token_counts = [
            prefix.tokens
            for index in breakpoint_indexes
            for prefix in prefixes[: index + 1][-LOOKBACK_BLOCKS:]
            if prefix.digest in self._cached_digests
        ]
        self._cached_digests.update(prefixes[index].digest for index in breakpoint_indexes)
        read_tokens = max(hit_token_counts, default=0)
        cached_tokens = prefixes[breakpoint_indexes[-1]].tokens if breakpoint_indexes else 0
        return Usage(
            input_tokens=prefixes[-1].tokens - cached_tokens,
            cache_read_tokens=read_tokens,
            cache_write_tokens=cached_tokens - read_tokens,
        )


def compute_prefixes(body: Json) -> list[Prefix]:
    """Return every prefix of the prompt, in the provider's order: tools, system, messages."""
    blocks = list(_iterate_prompt_blocks(body))
    digest = hashlib.sha256(body["model"].encode())
    byte_count = 0
    prefixes = []
    for block_number, (section, block) in enumerate(blocks, start=1):
        encoded_block = json.dumps(
            [section, _strip_cache_control(block)], ensure_ascii=False
        ).encode()
        digest.update(encoded_block)
        byte_count += len(encoded_block)
        # A top-level `cache_control` makes the last block a breakpoint.
        is_automatic = block_number == len(blocks) and body.get("cache_control")
        is_breakpoint = is_automatic or any(
            content_block.get("cache_control")
            for content_block in [block, *_get_nested_blocks(block)]
        )
        prefixes.append(Prefix(digest.digest(), estimate_tokens(byte_count), bool(is_breakpoint)))
    return prefixes


def count_breakpoints(body: Json) -> int:
    """Return the number of cache breakpoints that `body` uses."""
    blocks = [block for _, block in _iterate_prompt_blocks(body)]
    breakpoint_count = sum(
        bool(content_block.get("cache_control"))
        for block in blocks
        for content_block in [block, *_get_nested_blocks(block)]
    )
    return breakpoint_count + bool(
        body.get("cache_control") and not blocks[-1].get("cache_control")
    )


def _iterate_prompt_blocks(body: Json) -> Iterator[tuple[str, Json]]:
    yield from (("tool", tool) for tool in body.get("tools") or [])
    yield from (("system", block) for block in to_blocks(body.get("system")))
    for message in body["messages"]:
        yield from ((message["role"], block) for block in to_blocks(message["content"]))


def _get_nested_blocks(block: Json) -> list[Json]:
    return to_blocks(block.get("content")) if block.get("type") == "tool_result" else []


def _strip_cache_control(block: Json) -> Json:
    """Return `block` without `cache_control`, so moving a breakpoint keeps the prefix digest."""
    block_fields = {
        field_name: block[field_name]
        for field_name in sorted(block)
        if block[field_name] is not None
    }
    block_fields.pop("cache_control", None)
    if nested_blocks := _get_nested_blocks(block):
        block_fields["content"] = [
            _strip_cache_control(content_block) for content_block in nested_blocks
        ]
    return block_fields
