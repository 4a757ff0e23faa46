"""Builds the permission rules of an OpenCode session. The last matching rule applies."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from band.adapters.opencode_confinement import get_permission_actions
from band.engines.jsonrpc import Json
from band.generated.coding_agents import ToolAccess


def build_session_rules(
    agent_rules: list[Json], tools: Mapping[str, ToolAccess], mcp_server_name: str
) -> list[Json]:
    """Deny all tools except `tools`. The owner's `agent_rules` can only add restrictions."""
    permission_rules = [_create_rule("*", "deny")]
    action_by_permission = get_permission_actions(tools)
    for rule in agent_rules:
        for permission, action in action_by_permission.items():
            restricted_rule = rule | ({"action": action} if rule["action"] == "allow" else {})
            if _is_wildcard_match(permission, rule["permission"]):
                permission_rules.append(restricted_rule | {"permission": permission})
            elif _is_wildcard_match(rule["permission"], permission):
                permission_rules.append(restricted_rule)
    server_name_prefix = mcp_server_name.rpartition("_")[0]
    return [
        *permission_rules,
        # Deny the Band tools of other rooms that share the directory.
        _create_rule(f"{server_name_prefix}_????????_*", "deny"),
        _create_rule(f"{mcp_server_name}_*", "allow"),
    ]


def get_action(rules: list[Json], permission: str, pattern: str) -> str:
    """Return the action of the last matching rule, as OpenCode evaluates it."""
    actions = (
        rule["action"]
        for rule in reversed(rules)
        if _is_wildcard_match(permission, rule["permission"])
        and _is_wildcard_match(pattern, rule["pattern"])
    )
    return next(actions, "ask")


def is_denied(rules: list[Json], permission: str) -> bool:
    """Return whether the last rule for `permission` denies all patterns, hiding the tool."""
    matching_rules = [rule for rule in rules if _is_wildcard_match(permission, rule["permission"])]
    return bool(matching_rules) and (
        matching_rules[-1]["pattern"],
        matching_rules[-1]["action"],
    ) == ("*", "deny")


def _create_rule(permission: str, action: str) -> Json:
    return {"permission": permission, "pattern": "*", "action": action}


def _is_wildcard_match(text: str, pattern: str) -> bool:
    """Match an OpenCode pattern, which supports `*` and `?` but no character classes."""
    return fnmatchcase(text, pattern.replace("[", "[[]"))
