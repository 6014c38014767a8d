"""Chat components: JSON that holds text with colours."""

import json
import re
from typing import Any

_FORMATTING = re.compile("§.?", re.DOTALL)
DEPTH = 32


def component(text: str, colour: str = "gray", command: str | None = None) -> dict[str, Any]:
    """Text that shows as it is. With a command, a click on it runs that."""
    click = {"underlined": True, "clickEvent": {"action": "run_command", "value": command}} if command else {}
    return {"text": text.replace("§", ""), "color": colour, **click}


def message(*parts: str | dict[str, Any]) -> str:
    return json.dumps({"text": "", "extra": [component(part) if isinstance(part, str) else part for part in parts]})


def parsed(source: str) -> Any:
    """Servers also send plain text where a component belongs."""
    try:
        return json.loads(source)
    except (ValueError, RecursionError):
        return source


def plain_text(part: Any) -> str:
    """What a component says, without colours or control characters. Of a translated one, only the arguments."""
    text = _FORMATTING.sub("", _flattened(part, 0))
    return "".join(letter for letter in text if letter.isprintable() or letter == "\n")


def _flattened(part: Any, depth: int) -> str:
    if depth > DEPTH or part is None:
        return ""
    if isinstance(part, list):
        return "".join(_flattened(item, depth + 1) for item in part)
    if not isinstance(part, dict):
        return str(part)
    arguments = part.get("with")
    words = [part.get("text", part.get("translate"))] if not isinstance(arguments, list) else arguments
    return " ".join(_flattened(word, depth + 1) for word in words) + _flattened(part.get("extra"), depth + 1)
