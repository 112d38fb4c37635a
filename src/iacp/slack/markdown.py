"""What a Slack message says, as Markdown: its text, a bot's blocks and attachments, and links to its files."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from iacp.protocol import limits
from iacp.protocol.limits import fitted
from iacp.slack.api import Json
from iacp.slack.mrkdwn import FENCE, escape

_BRACKETED = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_CODE = re.compile(r"(```.+?```|`[^`\n]+`)", re.DOTALL)
_STYLED = re.compile(r"<[^<>]*>|(?<![\w*~])([*~])(?![\s*~])((?:<[^<>]*>|[^*~<\n])+)(?<!\s)\1(?![\w*~])")
_CUT = "\n[The rest is only in Slack.]"


def words_of(message: Json) -> str:
    """In mrkdwn. Previews of links are left out, so that adding one changes nothing."""
    text, blocks = message.get("text") or "", message.get("blocks") or []
    # Slack derives rich text from the text, or the text from it.
    is_repeat = text and all(block.get("type") == "rich_text" for block in blocks)
    pieces = [text, *([] if is_repeat else _texts(blocks))]
    for attachment in message.get("attachments") or []:
        if attachment.get("is_share") or not attachment.keys() & {"from_url", "original_url", "is_app_unfurl"}:
            pieces += _attached(attachment)
    for file in message.get("files") or []:
        name = file.get("name") or file.get("title") or "a file"
        pieces.append(_link(file.get("permalink"), escape(name)))
    return "\n".join(dict.fromkeys(piece for piece in pieces if piece.strip()))


def _attached(attachment: Json) -> list[str]:
    pieces = [
        attachment.get("pretext"),
        _link(attachment.get("title_link"), attachment.get("title") or ""),
        attachment.get("text"),
        *(f"{each.get('title', '')}: {each.get('value', '')}" for each in attachment.get("fields") or []),
        *_texts(attachment.get("blocks")),
    ]
    return [piece for piece in pieces if piece] or [attachment.get("fallback") or ""]


def _texts(node: Any) -> Iterator[str]:
    match node:
        case {"type": "actions" | "button"}:
            pass
        case {"type": "mrkdwn" | "plain_text" | "markdown" | "raw_text", "text": str(text)}:
            yield text
        case {"type": "rich_text_section" | "rich_text_quote" | "rich_text_preformatted", "elements": list(runs)}:
            yield "".join(map(_run, runs))
        case dict() | list():
            for child in node.values() if isinstance(node, dict) else node:
                yield from _texts(child)


def _run(run: Json) -> str:
    match run:
        case {"type": "user", "user_id": member}:
            return f"<@{member}>"
        case {"type": "emoji", "name": name}:
            return f":{name}:"
    return _link(run.get("url"), escape(run.get("text") or ""))


def _link(url: str | None, label: str) -> str:
    return f"<{url}|{label}>" if url else label


def mentioned(words: str) -> set[str]:
    return set(re.findall(r"<@(\w+)[|>]", words))


def to_markdown(words: str, names: Mapping[str, str]) -> str:
    """`names` has the hub's name for each member who is `mentioned`."""

    def bracketed(found: re.Match[str], is_code: bool) -> str:
        target, label = found[1], found[2]
        match target[0]:
            case "@":
                return f"@{names.get(target[1:], target[1:])}"
            case "#":
                return f"#{label or target[1:]}"
            case "!":
                return label or f"@{target[1:]}"
        # Slack makes a link of whatever looks like an address, such as an agent's identity.
        if is_code or not label or label in (target, re.sub(r"^\w+:(//)?", "", target)):
            return label or target
        return "[{}]({})".format(re.sub(r"[\[\]]", r"\\\g<0>", label), target.replace("(", "%28").replace(")", "%29"))

    def span(text: str, is_code: bool) -> str:
        if not is_code:
            text = _STYLED.sub(lambda found: f"{found[1]}{found[0]}{found[1]}" if found[1] else found[0], text)
        return _BRACKETED.sub(lambda found: bracketed(found, is_code), text)

    markdown, is_after_block = "", False
    for index, text in enumerate(_CODE.split(words)):
        text = span(text, is_code=index % 2 == 1)
        # In Slack a block of code can start and end within a line, and in Markdown it cannot.
        if is_block := index % 2 == 1 and text.startswith(FENCE):
            text = "\n".join([FENCE, text[3:-3].strip("\n"), FENCE])
        if (is_block or is_after_block) and markdown[-1:].strip("\n") and text[:1].strip("\n"):
            markdown += "\n"
        markdown, is_after_block = markdown + text, is_block
    markdown = markdown.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return fitted(markdown.replace("\0", "\ufffd"), limits.TEXT_BYTES, _CUT)
