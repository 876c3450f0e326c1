"""Enumerations that are stored by value in projects and memories."""

from enum import StrEnum


class Status(StrEnum):
    NEW = "new"
    DRAFT = "draft"
    TRANSLATED = "translated"
    REJECTED = "rejected"
    APPROVED = "approved"
    FINAL = "final"

    @property
    def is_confirmed(self) -> bool:
        return self in CONFIRMED_STATUSES


CONFIRMED_STATUSES = (Status.TRANSLATED, Status.APPROVED, Status.FINAL)


class Role(StrEnum):
    TRANSLATOR = "translator"
    REVIEWER = "reviewer"
    MANAGER = "manager"


class Origin(StrEnum):
    """Values of `segments.origin` for drafts that are neither matches nor engine output."""

    IMPORTED = "imported"
    PSEUDO = "pseudo"
    PROPAGATED = "propagated"
    WITHHELD = "withheld"  # an MT draft that is kept in `details` and not shown


class HistoryAction(StrEnum):
    """The values of `history.action`."""

    TYPE = "type"
    CONFIRM = "confirm"
    APPROVE = "approve"
    REJECT = "reject"
    PROPAGATE = "propagate"
    RESTORE = "restore"
    REPLACE = "replace"
    REVIEW = "review"
    SPLIT = "split"
    JOIN = "join"
    LOCK = "lock"
    MERGE = "merge"
    UNDO = "undo"
    REDO = "redo"


class UnitKind(StrEnum):
    IMPORTED = "imported"
    CONFIRMED = "confirmed"
    BACKGROUND = "background"  # public corpus data for training; not the user's own
