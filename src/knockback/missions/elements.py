"""XML elements that remember what has been read of them, so that whatever is left over can be refused by name."""

import math
import re
from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import Element as XmlElement
from xml.etree.ElementTree import ParseError

import defusedxml.ElementTree
from defusedxml import DefusedXmlException

from knockback.errors import UserError
from knockback.missions.mission import Corner

MAX_FILE = 4 * 2**20  # bytes
MAX_NUMBER = 3e7  # the game's world border
NAMESPACE, SCHEMA = "{http://ProjectMalmo.microsoft.com}", "{http://www.w3.org/2001/XMLSchema-instance}"


class Element:
    """Its text is read as if it were an attribute with the name ""."""

    def __init__(self, xml: XmlElement) -> None:
        self.name, self._xml = xml.tag.removeprefix(NAMESPACE), xml
        self._values = {name: value.strip() for name, value in xml.attrib.items() if not name.startswith(SCHEMA)}
        self._values |= {"": xml.text.strip()} if xml.text and xml.text.strip() else {}
        self._asked: set[str] = set()
        self._children: dict[XmlElement, Element] = {}

    def all(self, *names: str) -> list["Element"]:
        """The children of some names, in the order of the file."""
        wanted = [xml for xml in self._xml if xml.tag.removeprefix(NAMESPACE) in names]
        return [self._children.setdefault(xml, Element(xml)) for xml in wanted]

    def find(self, name: str) -> "Element | None":
        found = self.all(name)
        if len(found) > 1:
            raise UserError(f"<{self.name}> has more than one <{name}>.")
        return found[0] if found else None

    def optional(self, name: str) -> "Element":
        """A child, or an empty one in its place."""
        return self.find(name) or Element(XmlElement(name))

    def one(self, name: str) -> "Element":
        if not (found := self.find(name)):
            self.refuse_unread(among=(name,))
            raise UserError(f"<{self.name}> needs a <{name}>.")
        return found

    def text(self, attribute: str = "", default: str | None = None) -> str:
        self._asked.add(attribute)
        if (value := self._values.get(attribute, default)) is None:
            raise UserError(f"<{self.name}> needs {f'the attribute {attribute}' if attribute else 'some text'}.")
        return value

    def choice(self, attribute: str, choices: Collection[str], default: str | None = None) -> str:
        if (value := self.text(attribute, default)) not in choices:
            raise self.fault(attribute, f"one of {', '.join(choices)}")
        return value

    def flag(self, attribute: str = "", default: bool = False) -> bool:
        return self.choice(attribute, ("true", "false", "1", "0"), str(default).lower()) in ("true", "1")

    def number(
        self, attribute: str = "", default: float | None = None, low: float = -MAX_NUMBER, high: float = MAX_NUMBER
    ) -> float:
        text = self.text(attribute, None if default is None else str(default))
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise self.fault(attribute, f"a number from {low:,.0f} to {high:,.0f}")
        return value

    def whole(self, attribute: str = "", default: int | None = None, low: float = -MAX_NUMBER) -> int:
        if not (value := self.number(attribute, default, low)).is_integer():
            raise self.fault(attribute, "a whole number")
        return int(value)

    def corner(self, suffix: str = "") -> Corner:
        return self.whole("x" + suffix), self.whole("y" + suffix), self.whole("z" + suffix)

    def fault(self, attribute: str, wanted: str) -> UserError:
        place = f"{attribute} in <{self.name}>" if attribute else f"<{self.name}>"
        return UserError(f"{place} is {self._values.get(attribute, '')[:60]!r}, but must be {wanted}.")

    def refuse_unread(self, among: tuple[str, ...] = ()) -> None:
        """With `among`, only children whose names end like one of those are looked at: they stand in its place."""
        for xml in self._xml:
            name = xml.tag.removeprefix(NAMESPACE)
            if xml not in self._children and (not among or name.endswith(tuple(part[-9:] for part in among))):
                raise UserError(f"the element <{name[:80]}> in <{self.name}> is not supported.")
        if not among:
            for name in self._values.keys() - self._asked:
                what = f"attribute {name[:80]}" if name else f"text {self._values[name][:40]!r}"
                raise UserError(f"the {what} in <{self.name}> is not supported.")
            for child in self._children.values():
                child.refuse_unread()


def read_root(path: Path) -> Element:
    with path.open("rb") as file:
        data = file.read(MAX_FILE + 1)
    if len(data) > MAX_FILE:
        raise UserError(f"it is larger than {MAX_FILE >> 20} MB, which is the limit.")
    try:  # XML allows nothing before its declaration, but Python programs that write missions often put a line there
        return Element(defusedxml.ElementTree.fromstring(re.sub(rb"^(\xef\xbb\xbf)?\s*", b"", data), forbid_dtd=True))
    except DefusedXmlException:
        raise UserError("it declares a document type or entities, which a mission may not.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise UserError(f"it is cut short, or is not XML ({error}).") from None
