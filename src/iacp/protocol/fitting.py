"""Cutting text to a limit. Every limit is in bytes of UTF-8."""


def fitted(text: str, size: int, mark: str = "") -> str:
    """Text that is too long is cut, and ends in `mark`. A lone surrogate, which UTF-8 cannot carry, becomes `?`."""
    encoded = text.encode(errors="replace")
    if len(encoded) <= size:
        return encoded.decode()
    return encoded[: size - len(mark.encode())].decode(errors="ignore") + mark
