"""Normalises results: replaces ids, times and cursors, and sorts unordered collections."""

import json
import re
from contextlib import suppress

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
LABEL = re.compile(r"<([\w ]+)>")
CURSOR_IN_QUERY = re.compile(r"(?<=[?&]cursor=)[^&]+")
ROSTER = re.compile(r"(?<=In this room: ).*|(?<=Available handles: )[^\"\n]*")


def map_strings(value, transform):
    if isinstance(value, dict):
        return {
            transform(field_name): map_strings(nested_value, transform)
            for field_name, nested_value in value.items()
        }
    if isinstance(value, list):
        return [map_strings(nested_value, transform) for nested_value in value]
    return transform(value) if isinstance(value, str) else value


def decode_json(text):
    """Parse `text` if it is JSON, so that comparisons ignore key order."""
    if isinstance(text, str) and text.startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(text)
    return text


def is_roster(value):
    return all(
        isinstance(element, dict) and {"role", "type", "name"} <= element.keys()
        for element in value
    )


class Labels:
    """Maps the `<name>` placeholders in a case to ids and other runtime values."""

    def __init__(self):
        self.values = {}

    def substitute(self, value):
        def resolve_label(label):
            return self.values.get(label[1], label[0])

        return map_strings(value, lambda text: LABEL.sub(resolve_label, text))

    def normalise_value(self, value):
        if isinstance(value, list):
            normalised_elements = [self.normalise_value(nested_value) for nested_value in value]
            return (
                sorted(normalised_elements, key=lambda participant: participant["name"])
                if is_roster(normalised_elements)
                else normalised_elements
            )
        if isinstance(value, dict):
            normalised_elements = {
                self.normalise_value(field_name): self.normalise_value(nested_value)
                for field_name, nested_value in value.items()
            }
            return normalised_elements | {
                field_name: "<cursor>"
                for field_name in ("cursor", "next_cursor")
                if value.get(field_name)
            }
        return self._normalise_text(value) if isinstance(value, str) else value

    def _format_label(self, match):
        return next(
            (
                f"<{name}>"
                for name, labelled_value in self.values.items()
                if labelled_value == match[0]
            ),
            "<id>",
        )

    def _normalise_text(self, text):
        text = UUID.sub(self._format_label, text)
        text = CURSOR_IN_QUERY.sub("<cursor>", TIME.sub("<time>", text))
        return ROSTER.sub(lambda roster: ", ".join(sorted(re.split(", (?=@)", roster[0]))), text)
