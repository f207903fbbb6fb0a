from PySide6.QtGui import QKeySequence, QTextDocumentFragment

from facelab.gui.widgets.basics import button
from facelab.gui.widgets.controls import Toggle
from facelab.gui.widgets.plot import Plot
from facelab.gui.widgets.text import Markup

NAME = "<b>a&b.png"


def rendered(rich_text):
    return QTextDocumentFragment.fromHtml(rich_text).toPlainText()


def test_a_files_name_stays_text_in_plots_buttons_and_tips(qtbot):
    plot, push, toggle = (
        Plot(NAME, NAME, "y", NAME),
        button(NAME, "stop", NAME, id),
        Toggle(NAME, ""),
    )
    for widget in (plot, push, toggle):
        qtbot.addWidget(widget)
    plot.curve(NAME, "positive").setData([1], [2])
    plot.curve(Markup("<i>Z</i>"), "third").setData([3], [4])
    assert rendered(plot.legend.text()).split()[1::2] == [NAME, "Z"]
    assert plot.item.getAxis("bottom").label.toPlainText().strip() == NAME
    assert list(plot.table()) == [("series", NAME, "y"), (NAME, 1, 2), ("Z", 3, 4)]
    assert rendered(plot.toolTip()) == rendered(push.toolTip()) == NAME
    assert all(QKeySequence.mnemonic(each.text()).isEmpty() for each in (push, toggle.box))
