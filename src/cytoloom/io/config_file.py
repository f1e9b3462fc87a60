"""Config files in YAML.

Every value is read as text and typed by the setting it belongs to. YAML's own guesses would turn
`frames: 1:3` into 63 and a channel named `NO` into false.
"""

from pathlib import Path
from typing import Any

import yaml

from cytoloom.errors import InputError

MAX_BYTES = 2_000_000
_EMPTY = ("", "~", "null")


def read_config(path: Path) -> dict[str, Any]:
    """The file's mapping, with text, lists or None as values."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a config.")
        content = _parse(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give a config such as `cytoloom init` writes.") from None
    if not isinstance(content, dict):
        raise InputError(
            f"{path} holds no `key: value` lines. `cytoloom init` writes a config to start from."
        )
    return content


def parse_value(text: str, origin: str) -> Any:
    """One value from the command line: a list if in brackets, and otherwise the text itself."""
    text = text.strip()
    return _parse(text, origin) if text.startswith("[") or text.lower() in _EMPTY else text


def config_text(values: dict[str, Any]) -> str:
    """YAML that `read_config` reads back."""
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


class _Dumper(yaml.SafeDumper):
    """Writes lists of numbers on one line."""

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        short = not any(isinstance(item, str) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=short)


_Dumper.add_representer(list, _Dumper.represent_list)


def _parse(text: str | bytes, origin: str) -> Any:
    try:
        return _plain(yaml.compose(text, yaml.BaseLoader), origin, set())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{origin}, line {line}: {error.problem}. Write `key: value`, indent with spaces, "
            "and put text with unusual characters in single quotes."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{origin} is not plain text in UTF-8. Save it as such.") from None


def _plain(node: yaml.Node | None, origin: str, seen: set[int]) -> Any:
    if node is None:
        return None
    if isinstance(node, yaml.ScalarNode):
        return None if node.style is None and node.value.lower() in _EMPTY else node.value
    if id(node) in seen:
        raise InputError(
            f"{origin}, line {node.start_mark.line + 1}: this is used again by an alias. Write it out."
        )
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, origin, seen) for item in node.value]
    mapping = {}
    for key_node, value in node.value:
        key = str(_plain(key_node, origin, seen))
        if key in mapping:
            raise InputError(f"{origin}, line {key_node.start_mark.line + 1}: {key} is set twice. Keep one.")
        mapping[key] = _plain(value, origin, seen)
    return mapping
