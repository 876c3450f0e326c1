"""Re-emits the events of an editor session as Qt signals."""

from PySide6.QtCore import QObject, Signal, SignalInstance

from cat_tool.editor import events


class EditorSignals(QObject):
    """A signal's arguments are the fields of its event in `cat_tool.editor.events`, in order."""

    segment_activated = Signal(object)
    segment_deactivated = Signal(object, bool)
    segment_confirmed = Signal(object)
    segments_changed = Signal(object)
    segments_renumbered = Signal()
    target_loaded = Signal(object, bool)
    target_edited = Signal(str)
    draft_shown = Signal(object)
    drafts_adapted = Signal(int, int)
    suggestion_applied = Signal(str)
    cursor_advanced = Signal(int, bool)
    suspension_changed = Signal(bool)
    composition_commit_requested = Signal()
    empty_target_rejected = Signal()
    rows_changed = Signal()
    listing_about_to_change = Signal()
    listing_changed = Signal()
    save_status_changed = Signal(object)
    save_failed = Signal(str)
    save_recovered = Signal()
    read_failed = Signal(object)
    error_occurred = Signal(object)  # object keeps a Message translatable

    def __init__(self, event_bus: events.EventBus, parent: QObject) -> None:
        super().__init__(parent)
        self._signals: dict[type[events.EditorEvent], SignalInstance] = {
            events.CompositionCommitRequested: self.composition_commit_requested,
            events.CursorAdvanced: self.cursor_advanced,
            events.DraftShown: self.draft_shown,
            events.DraftsAdapted: self.drafts_adapted,
            events.EmptyTargetRejected: self.empty_target_rejected,
            events.ErrorOccurred: self.error_occurred,
            events.ListingAboutToChange: self.listing_about_to_change,
            events.ListingChanged: self.listing_changed,
            events.ReadFailed: self.read_failed,
            events.RowsChanged: self.rows_changed,
            events.SaveFailed: self.save_failed,
            events.SaveRecovered: self.save_recovered,
            events.SaveStatusChanged: self.save_status_changed,
            events.SegmentActivated: self.segment_activated,
            events.SegmentConfirmed: self.segment_confirmed,
            events.SegmentDeactivated: self.segment_deactivated,
            events.SegmentsChanged: self.segments_changed,
            events.SegmentsRenumbered: self.segments_renumbered,
            events.SuggestionApplied: self.suggestion_applied,
            events.SuspensionChanged: self.suspension_changed,
            events.TargetEdited: self.target_edited,
            events.TargetLoaded: self.target_loaded,
        }
        event_bus.add_listener(self._emit_signal)

    def _emit_signal(self, event: events.EditorEvent) -> None:
        if type(event) in self._signals:
            self._signals[type(event)].emit(*vars(event).values())
