"""The headings and comments that dreaming leaves in Markdown. They mean the same whichever host reads the file now."""

PROMOTED_HEADING = r"## (?:Promoted From Short-Term Memory|Consolidated Memory) \(\d{4}-\d\d-\d\d\)"
MARKER_NAMESPACE = "openclaw"  # every marker comment starts with this word
PROMOTION_MARKER = f"<!-- {MARKER_NAMESPACE}-memory-promotion:"
