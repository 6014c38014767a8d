"""What the bot types, and what it makes of the server's messages."""

import json
import os
import re
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from knockback.errors import UserError
from knockback.live.client.settings import PASSWORD_VARIABLE, JoinSettings
from knockback.live.protocol.chat import plain_text
from knockback.live.protocol.login import NAME_PATTERN
from knockback.live.protocol.to_server import CHAT_LIMIT

Meaning = Literal["invite", "start", "win", "loss", "end"]
MEANINGS: tuple[Meaning, ...] = ("win", "loss", "end", "start", "invite")
PLAYERS_WORDS = ("chat.type.text", "chat.type.emote", "commands.message.")  # how the unmodified server marks them
_SPEAKER = re.compile(r"(\w+)[\])]? ?[:>»›➤]|^\* (\w+) |^\[(\w+)(?:\]| ?->) ", re.MULTILINE)  # noqa: RUF001
LONGEST_MESSAGE = 2000  # characters
_GSON_ESCAPES = {ord(letter): f"\\u{ord(letter):04x}" for letter in "<>&='"}


class Cue(NamedTuple):
    meaning: Meaning
    player: str  # the opponent or the winner, if the message names one


class Script:
    def __init__(self, settings: JoinSettings, name: str) -> None:
        if not re.fullmatch(NAME_PATTERN, name):
            raise UserError(f"A name has 1 to 16 letters, digits and underscores, unlike {name!r}.")
        self._name, password = name, os.environ.get(PASSWORD_VARIABLE, "")
        if not password and any("{password}" in command for command in settings.login):
            raise UserError(f"--login has {{password}} in it, so set the environment variable {PASSWORD_VARIABLE}.")
        self.login = [self._command("login", line, "{password}", password) for line in settings.login]
        self.queue = [self._command("queue", line) for line in settings.queue]
        self._accept = settings.accept
        self.accepting("x" * 16)
        self._patterns = {kind: self._pattern(kind, text) for kind in MEANINGS if (text := getattr(settings, kind))}
        self._ban = self._pattern("ban", settings.ban)
        if bool(settings.accept) != ("invite" in self._patterns):
            raise UserError("--invite and --accept go together: one is the challenge, and the other answers it.")
        # A password may also have been written straight into the command.
        secrets = {password, *(word for line in self.login for word in line.split()[1:])} - {""}
        self._secrets = sorted({form for word in secrets for form in _spellings(word)}, key=len, reverse=True)

    def accepting(self, opponent: str) -> list[str]:
        return [self._command("accept", line, "{opponent}", opponent) for line in self._accept]

    def is_ban(self, reason: str) -> bool:
        return self._ban.match(reason) is not None

    def redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def cues(self, message: Any, players: Collection[str]) -> list[Cue]:
        """What a chat component means, if it is the server's own. `players` are those online, in lower case.

        Bukkit sends players' chat as it sends its own, so where a message shows tells nothing. But chat always has
        its speaker's name in front, where a pattern must begin to match.
        """
        text = plain_text(message)[:LONGEST_MESSAGE]
        if _is_a_players(message, text, players):
            return []
        cues = []
        for line in text.splitlines():
            for meaning, pattern in self._patterns.items():
                if found := pattern.match(line.strip()):
                    player = found.groupdict().get("winner" if meaning == "end" else "opponent") or ""
                    if not player or re.fullmatch(NAME_PATTERN, player):  # it may go into a command
                        cues.append(Cue(meaning, player))
                    break
        return cues

    def _pattern(self, flag: str, text: str) -> re.Pattern[str]:
        try:
            return re.compile(text.replace("{name}", self._name))
        except re.error as error:
            raise UserError(f"--{flag} is not a regular expression: {error}.") from None

    def _command(self, flag: str, line: str, blank: str = "{name}", value: str | None = None) -> str:
        line = line.replace("{name}", self._name).replace(blank, self._name if value is None else value)
        if not line.startswith("/") or len(line) > CHAT_LIMIT or not line.isprintable() or "§" in line:
            raise UserError(f"--{flag} takes a command: one line that begins with /, of {CHAT_LIMIT} letters at most.")
        return line


def _is_a_players(message: Any, text: str, players: Collection[str]) -> bool:
    if isinstance(message, dict) and str(message.get("translate")).startswith(PLAYERS_WORDS):
        return True
    speakers = (name.lower() for names in _SPEAKER.findall(text) for name in names if name)
    return re.match(r"<\w+> ", text) is not None or any(speaker in players for speaker in speakers)


def _spellings(secret: str) -> set[str]:
    """As it is, inside JSON as Python or a server's Gson writes it, and as Python shows any of those in a log."""
    quoted = {json.dumps(secret, ensure_ascii=plain)[1:-1] for plain in (True, False)}
    forms = {secret, *quoted, *(form.translate(_GSON_ESCAPES) for form in quoted)}
    return forms | {repr(form)[1:-1] for form in forms} | {repr(f'{form}"')[1:-2] for form in forms}
