"""Human adequacy and fluency ratings of drafts."""

from cat_tool.services.projects.lifecycle import Project
from translations_db.effort.ratings import RatingRepository
from translations_db.records.project import Segment

SAMPLE_SIZE = 30


def sample_drafts(project: Project, size: int = SAMPLE_SIZE) -> list[Segment]:
    """Return up to `size` random drafts of `project` that the user has not rated.

    Confirmed segments are listed first.
    """
    with project.begin_read() as work:
        segment_ids = work.get_repository(RatingRepository).sample_unrated_ids(
            project.user.name, size
        )
        return sorted(
            work.segments.list_segments_by_ids(segment_ids),
            key=lambda segment: segment_ids.index(segment.id),
        )


def rate_draft(project: Project, segment: Segment, adequacy: int, fluency: int) -> None:
    with project.begin_write() as work:
        work.get_repository(RatingRepository).upsert_rating(
            segment.id, project.user.name, segment.draft or "", adequacy, fluency
        )
