"""From a rule model to one decision: its reasons, and what would have to change."""
