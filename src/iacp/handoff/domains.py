"""What Claude accepts as a widget's `_meta.ui.domain`. With anything else it shows an error in the widget's place."""

import hashlib
import re

_SUFFIX = ".claudemcpcontent.com"


def fault_in_domain(domain: object, url: str) -> str | None:
    """Claude derives the domain from the server's public URL, so at any other `url` only its form can be judged."""
    if domain is None:
        return None
    if url.startswith("https://"):
        expected = hashlib.sha256(url.encode()).hexdigest()[:32] + _SUFFIX
        is_accepted = domain == expected
    else:
        expected = f"the first 32 digits of the public URL's SHA-256, followed by {_SUFFIX}"
        is_accepted = bool(re.fullmatch(f"[0-9a-f]{{32}}{re.escape(_SUFFIX)}", str(domain)))
    if is_accepted:
        return None
    return (
        f"Its _meta.ui.domain is {domain!r}, and Claude shows no widget unless that is absent or {expected}. "
        "Leave it out, and give ChatGPT its domain as openai/widgetDomain."
    )
