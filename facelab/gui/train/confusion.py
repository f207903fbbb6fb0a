"""How an attribute's classifier answers on the validation faces."""

import html
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from facelab.gui.theme import theme
from facelab.gui.widgets.basics import explain

_LONGEST_NAME = 14


class ConfusionMatrix(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText)
        explain(self, "Confusion matrix", "Validation faces, by their folder and by the answer.")

    def show_counts(self, answers: Sequence[str], counts: Sequence[Sequence[int]]) -> None:
        tints = theme.colours.warning_tint, theme.colours.tint
        rows = ['<tr><td></td><td align="center">says no</td><td align="center">says yes</td></tr>']
        for truth, (name, line) in enumerate(zip(answers, counts, strict=True)):
            cells = "".join(
                f'<td align="center" bgcolor="{tints[said == truth]}">'
                f"{'✓' if said == truth else '✕'} {count:,}</td>"
                for said, count in enumerate(line)
            )
            rows.append(f"<tr><td>{html.escape(name[:_LONGEST_NAME])}</td>{cells}</tr>")
        self.setText(f'<table cellspacing="2" cellpadding="2" width="100%">{"".join(rows)}</table>')
