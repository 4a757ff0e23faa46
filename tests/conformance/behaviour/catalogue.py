"""Loads the behaviour cases from `cases/*.yaml`."""

import json
from dataclasses import dataclass
from pathlib import Path

import yaml

SHARED_SETTINGS_KEY = "every case"
SETTINGS = {"platform", "cast", "room", "role", "agent", "steps"}
REPORTS = {"roster_changes", "rooms_left", "warnings"}
OUTPUT_NAMES = {"messages", "events", "elsewhere", "delivery", "attempts", *REPORTS}


@dataclass(frozen=True)
class ByLanguage:
    """A value that differs between the SDKs by design. `values` is keyed by language."""

    values: dict


def resolve_language(value, language):
    if isinstance(value, ByLanguage):
        return value.values[language]
    if isinstance(value, dict):
        return {
            field_name: resolve_language(nested_value, language)
            for field_name, nested_value in value.items()
        }
    return (
        [resolve_language(nested_value, language) for nested_value in value]
        if isinstance(value, list)
        else value
    )


def depends_on_language(value):
    if isinstance(value, dict | list):
        return any(map(depends_on_language, value.values() if isinstance(value, dict) else value))
    return isinstance(value, ByLanguage)


class Loader(yaml.CSafeLoader):
    def construct_mapping(self, node, deep=False):
        # PyYAML keeps only the last duplicate key, which would silently drop a case.
        mapping_keys = [key_node.value for key_node, _ in node.value]
        if duplicate_keys := {
            key_node for key_node in mapping_keys if mapping_keys.count(key_node) > 1
        }:
            raise ValueError(f"Duplicate YAML keys {duplicate_keys} {node.start_mark}")
        return super().construct_mapping(node, deep)


def add_list_tag(tag, build_value):
    Loader.add_constructor(
        tag, lambda loader, node: build_value(*loader.construct_sequence(node, True))
    )


Loader.add_constructor("!by", lambda loader, node: ByLanguage(loader.construct_mapping(node, True)))
Loader.add_constructor("!json", lambda loader, node: json.loads(node.value))
add_list_tag("!join", lambda *lists: [element for sublist in lists for element in sublist])
add_list_tag("!repeat", lambda value, repeat_count: value * repeat_count)


@dataclass(frozen=True)
class Case:
    topic: str
    name: str
    data: dict

    def __post_init__(self):
        if unknown_keys := self.data.keys() - SETTINGS - OUTPUT_NAMES:
            raise ValueError(f"{self.title} has unknown keys: {unknown_keys}")

    @property
    def title(self):
        return f"{self.topic}: {self.name}"


def read_cases(path):
    definition_by_name = yaml.load(path.read_bytes(), Loader)
    shared_settings = definition_by_name.pop(SHARED_SETTINGS_KEY, {})
    for name, case_definition in definition_by_name.items():
        agent = shared_settings.get("agent", {}) | case_definition.get("agent", {})
        yield Case(path.stem, name, shared_settings | case_definition | {"agent": agent})


FILES = sorted(Path(__file__).with_name("cases").glob("*.yaml"))
CASES = [case for path in FILES for case in read_cases(path)]
