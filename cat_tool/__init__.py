"""An offline CAT editor for post-editing the drafts of an adaptive MT engine."""
