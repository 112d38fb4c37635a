"""Lengths of time as people type and read them."""

import re
from datetime import timedelta

_SPELLINGS = {
    1: "s sec secs second seconds",
    60: "m min mins minute minutes",
    3_600: "h hr hrs hour hours",
    86_400: "d day days",
}
_UNITS = {unit: seconds for seconds, units in _SPELLINGS.items() for unit in units.split()}
_NUMBER = r"\d+(?:\.\d+)?"
_PART = re.compile(rf"({_NUMBER})\s*([a-z]+)\s*")


def parse_duration(value: object) -> float:
    """Seconds, from `90`, `"90s"`, `"10 min"` or `"1h30m"`."""
    text = str(value).strip().lower()
    if re.fullmatch(_NUMBER, text):
        return float(text)
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(unit not in _UNITS for _, unit in parts):
        raise ValueError(f"{text!r} is not a duration such as 90, 90s, 10m or 2h")
    return sum(float(number) * _UNITS[unit] for number, unit in parts)


def duration(span: timedelta) -> str:
    """In one unit, from two of it upwards: `90 s`, then `2 min`. The console's follows the same cases."""
    seconds = max(0, int(span.total_seconds() + 0.5))
    for unit, size in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{(seconds + size // 2) // size} {unit}"
    return f"{seconds} s"
