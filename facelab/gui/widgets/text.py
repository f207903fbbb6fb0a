"""Keeping text as text, in the places where Qt would read it as markup."""

import html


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
