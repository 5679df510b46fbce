"""Used only from other compiled modules."""

STOPS: str
SOFT_HYPHENS: str
