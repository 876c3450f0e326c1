"""The metric definitions that every report includes."""

from cat_tool.metrics.report import EffortReport


def list_conventions(report: EffortReport) -> list[str]:
    idle_limits = " or ".join(
        sorted({f"{settings.idle_seconds:g} s" for settings in report.settings})
    )
    return [
        "Every figure for a group is a sum over a sum, never a mean of ratios.",
        "HTER is sacrebleu's TER (normalized, case-sensitive) of the draft shown against the "
        "confirmed text, without tags, over the confirmed text's tokens. It can pass 100%. "
        "A segment of over 200 words is measured in pieces.",
        "Published HTER uses sacrebleu's defaults, and is capped at 100% for each segment.",
        "In scripts without spaces, each character counts as a word.",
        "Edit distance is Levenshtein's, from the draft to the confirmed text.",
        "Without a draft, edit measures do not apply. An inserted match replaces the draft.",
        "A paste, an accepted offer and a composed character are one keystroke each. "
        "Bare modifiers and the key that confirms are not counted.",
        "KSR is keystrokes, and KSMR keystrokes and mouse actions, for each confirmed character.",
        f"A gap of over {idle_limits} is idle. Time is away while the window is unfocused. "
        "Sleep adds no time, nor does passing through a row in under a second.",
        "Speed is source words for each active hour, over rows confirmed by hand while tracked.",
        "Weighted words are confirmed words at the rate of the band that the analysis gave them.",
        "Thinking time runs from entering a segment to its first edit. The average pause ratio is "
        "the mean pause over the mean time for a word; lower is harder.",
        "Frozen stands for the first draft of each row, made before the latest corrections.",
        "Reviewers are kept apart, and their edits are measured against the translator's text.",
        "Ranges are 95% intervals. Time saved compares each person with their own random sample "
        "of segments shown without a draft, by a studentised bootstrap.",
    ]
