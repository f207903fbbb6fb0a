"""Rich text: our formulas, and keeping other text from being read as markup."""

import html
from collections.abc import Iterable

from facelab.gui.theme import theme

_LINE_KEYS = {"solid": "━━", "dashed": "‑ ‑", "dotted": "···"}  # with hyphens that do not break


class Markup(str):
    """Rich text of our own, such as a formula. Any other text is shown as it is."""


def as_html(text: str) -> str:
    return text if isinstance(text, Markup) else html.escape(text)


def as_tip(text: str) -> str:
    """As a paragraph, so that it wraps."""
    return f"<p>{as_html(text)}</p>"


def as_caption(text: str) -> str:
    """For a menu entry or a button, where & marks a shortcut's letter and a tab begins its keys."""
    return text.replace("&", "&&").replace("\t", " ")


def legend_text(entries: Iterable[tuple[str, str, str]]) -> str:
    """Each entry is a name, a colour, and a line's style or else a symbol. None is ever broken."""
    return " &nbsp;".join(
        f'<nobr><b style="color:{colour}">{_LINE_KEYS.get(key, key)}</b> {_unbroken(name)}</nobr>'
        for name, colour, key in entries
    )


def _unbroken(name: str) -> str:
    return as_html(name).replace("-", "\N{NON-BREAKING HYPHEN}")


def typeset(*parts: str | tuple[str, str]) -> str:
    """A formula, from pieces of rich text in a line. A pair of them is a fraction."""
    bar, top, bottom = f"border-bottom:1px solid {theme.colours.text}", "", ""
    for part in parts:
        if isinstance(part, str):
            top += f"<td rowspan=2 valign=middle><nobr>&nbsp;{part}&nbsp;</nobr></td>"
        else:
            top += f'<td align=center style="{bar}"><nobr>{part[0]}</nobr></td>'
            bottom += f"<td align=center><nobr>{part[1]}</nobr></td>"
    return f"<table cellspacing=0><tr>{top}</tr><tr>{bottom}</tr></table>"
