"""What one request, or one agent, may ask of the hub. Sizes are bytes of UTF-8, times are seconds."""

BODY_BYTES = 1024 * 1024
TEXT_BYTES = 64 * 1024
RESULT_BYTES = 16 * 1024
LINE_BYTES = 1024
RECIPIENTS = 100
OPTIONS = 25
CHANNELS = 50

RESOURCES = 256
WILDCARD_RESOURCES = 8
RESOURCE_BYTES = 1024
WILDCARDS = 8
SEGMENTS = 64
OUTER_OWNER_LENGTH = 64

# Of one report. These multiply with each other, and the largest must not hold up other calls.
CHANGED_FILES = 64
AUTHORS = 8
LINE_RANGES = 10
LOSSES = 8
CONFLICTS = 100
CONFLICT_PARTS = 5
FOOTPRINTS = 300
FOOTPRINT_SPANS = 10

SHORTEST_TTL = 1
DEFAULT_TTL = 600
LONGEST_TTL = 24 * 3600
LONGEST_WAIT = 300
# Many proxies cut a request that is silent for a minute.
LONGEST_SILENCE = 50
RETURN_WITHIN = 5
LONGEST_WINDOW = 31 * 24 * 3600

OPEN_LEASES = 1_000
# Of open leases, as `LeaseEntry.weight` counts.
HOLDERS_WEIGHT = 50_000
WORKSPACES_WEIGHT = 400_000
OPEN_ITEMS = 10_000
OPEN_TASKS = 10_000
DEPENDENCIES = 100
NOTES = 1_000

DEFAULT_BUDGET = 8_000
SMALLEST_BUDGET = 256

DEFAULT_PAGE = 100
LONGEST_PAGE = 1_000
PAGE_BYTES = 1024 * 1024


def fitted(text: str, size: int, mark: str = "") -> str:
    """Text that is too long is cut, and ends in `mark`. A lone surrogate, which UTF-8 cannot carry, becomes `?`."""
    encoded = text.encode(errors="replace")
    if len(encoded) <= size:
        return encoded.decode()
    return encoded[: size - len(mark.encode())].decode(errors="ignore") + mark
