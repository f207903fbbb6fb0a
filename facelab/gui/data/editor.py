"""The picture on which boxes are drawn, moved, resized and deleted."""

from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from facelab.gui.theme import ORANGE, SKY, WHITE, YELLOW, faded
from facelab.gui.widgets.box_drag import as_box, as_rect, draw_handles, grab_box, span_from
from facelab.gui.widgets.painting import Picture, outline, pen, tag
from facelab.gui.widgets.picture_view import Drag, PictureView
from facelab.training.data.editing import Document, Entry, kept_inside, snapped
from facelab.training.data.labels import Box

_KEY_STEP = 2  # screen pixels


class BoxEditor(PictureView):
    edited = Signal()
    selection_changed = Signal()
    turned = Signal(int)  # an arrow key asks for the previous or the next picture

    def __init__(self) -> None:
        super().__init__("Picture to label")
        self.setAccessibleDescription(
            "Drag to draw a box. Scroll to zoom, and drag with the right button to pan."
        )
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.document = Document([], {})
        self.path: Path | None = None
        """The picture on show, or None while there is none to edit."""
        self.selected: int | None = None
        self.aspect = 0.0  # that drawing keeps, unless 0
        self._drawing_over = False
        self._draft: QRectF | None = None  # a drag reaches the document only when it ends
        self._pointer: QPointF | None = None
        self.hovered.connect(self._follow_pointer)
        self.overlay, self.grab_at, self.nudge = self._paint, self._grab, self._nudge

    def edit(self, path: Path | None, picture: Picture | None, selected: int | None = None) -> None:
        if picture and path != self.path:
            self.show_picture(picture)
            self.fit()
        self.picture, self.path, self._draft, self._drag = picture, path, None, None
        self.select(selected)

    @property
    def entry(self) -> Entry:
        return self.document[self.path] if self.path else Entry()

    @property
    def box(self) -> Box | None:
        marks = self.entry.marks
        return (
            None if self.selected is None or self.selected >= len(marks) else marks[self.selected]
        )

    def select(self, index: int | None) -> None:
        self.selected = index
        self.update()
        self.selection_changed.emit()

    def select_next(self) -> None:
        if count := len(self.entry.marks):
            self.select(0 if self.selected is None else (self.selected + 1) % count)

    def add_box(self) -> None:
        if self.picture:
            size = self.picture.bounds.size()
            side = min(size.width(), size.height(), min(self.width(), self.height()) / self.scale)
            rect = QRectF(QPointF(), QSizeF(side / 4 * (self.aspect or 1), side / 4))
            rect.moveCenter(self.in_picture(QRectF(self.rect()).center()))
            self.selected = None
            self._commit(Box(*as_box(rect)))

    def delete_box(self) -> None:
        self._replace(None)
        self.select(None)

    def toggle_ignore(self) -> None:
        if box := self.box:
            self._replace(box._replace(ignore=not box.ignore))

    def _replace(self, box: Box | None, by_key: bool = False) -> None:
        if self.path and self.selected is not None:
            gesture = (self.path, self.selected) if by_key else None
            self.document.replace(self.path, self.selected, box, gesture)
            self.edited.emit()

    def _commit(self, box: Box, by_key: bool = False) -> None:
        """Put `box` in the place of the selected one, or add it."""
        if not self.path or not self.picture:
            return
        height, width = self.picture.pixels.shape[:2]
        old = self.box
        moved = old is not None and abs(old.w - box.w) + abs(old.h - box.h) < 1e-6
        fitting = snapped(kept_inside(box, width, height) if moved else box, width, height)
        if fitting and old:
            self._replace(fitting._replace(ignore=old.ignore), by_key)
        elif fitting:
            self.document.add(self.path, fitting)
            self.selected = len(self.entry.boxes) - 1
            self.edited.emit()

    def _grab(self, point: QPointF) -> Drag | None:
        if not self.path:
            return None
        marks = self.entry.marks
        # Smallest first, or a box inside another could never be reached. Shift draws over them.
        order = sorted(range(len(marks)), key=lambda index: marks[index].w * marks[index].h)
        for index in [] if self._drawing_over else order:
            aspect = 0 if marks[index].ignore else self.aspect
            if drag := grab_box(self, as_rect(marks[index][:4]), point, self._sketch, aspect):
                self.select(index)
                return drag
        self.select(None)
        return span_from(point, self._sketch, self.aspect)

    def _follow_pointer(self, point: QPointF | None) -> None:
        self._pointer = point
        self.update()

    def _sketch(self, rect: QRectF) -> None:
        self._draft, self._pointer = rect, None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drawing_over = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        draft, self._draft = self._draft, None
        if draft is not None:
            self._commit(Box(*as_box(draft)))
            self.update()

    def _nudge(self, x: int, y: int, resize: bool) -> bool:
        if not (box := self.box):
            if x:
                self.turned.emit(x)
            return bool(x)
        step = max(1, round(_KEY_STEP / self.scale))
        if not resize:
            box = box._replace(x=box.x + x * step, y=box.y + y * step)
        elif self.aspect and not box.ignore:
            width = box.w + (x + y) * step
            box = box._replace(w=width, h=width / self.aspect)
        else:
            box = box._replace(w=box.w + x * step, h=box.h + y * step)
        self._commit(box, by_key=True)
        return True

    def _paint_guides(self, painter: QPainter, point: QPointF) -> None:
        """A round or pointed object has no corner to aim at, so lines show where its box would."""
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for stroke in pen(faded("black", 0.35), 3), pen(faded(WHITE, 0.7), 1, dashed=True):
            painter.setPen(stroke)
            painter.drawLine(QPointF(0, point.y()), QPointF(self.width(), point.y()))
            painter.drawLine(QPointF(point.x(), 0), QPointF(point.x(), self.height()))
        painter.restore()

    def _paint(self, painter: QPainter, view: PictureView) -> None:
        if self._pointer is not None and self.path:
            self._paint_guides(painter, self.transform.map(self._pointer))
        entry = self.entry
        for index, box in enumerate(entry.marks):
            proposed, selected = index >= len(entry.boxes), index == self.selected
            rect = self._draft if selected and self._draft else as_rect(box[:4])
            rect = self.transform.mapRect(rect)
            colour = YELLOW if proposed else ORANGE if box.ignore else SKY
            outline(painter, rect, colour, dashed=proposed or box.ignore)
            if words := ["model-labelled"] * proposed + ["ignored"] * box.ignore:
                tag(painter, rect.topLeft() - QPointF(1, 3), ", ".join(words), colour)
            if selected:
                draw_handles(painter, rect, colour)
        if self._draft and self.selected is None:
            outline(painter, self.transform.mapRect(self._draft), SKY)
