"""From Markdown to Slack's mrkdwn. In the result, only a link to the web or to mail is in angle brackets."""

import html
import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

FENCE = "```"

# With `reference`, a line such as `[1]: notes` would vanish. Slack has no tables, so those are shown as written.
_PARSER = MarkdownIt("js-default").disable("reference")
_MARKS = {"strong": "*", "em": "_", "s": "~"}
# Slack would take any other target, such as `!channel` or `@U123`, for a mention.
_LINKABLE = re.compile(r"(https?://|mailto:)[^|]+", re.IGNORECASE)
_LONGEST_LINK = 2_000
_UNSPLITTABLE = re.compile(r"<[^<>]*>|&\w+;|```|.", re.DOTALL)


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def from_markdown(text: str) -> str:
    source = re.split(r"\r\n?|\n", text)
    lines: list[str] = []
    # What each open quotation or list item puts before its next line.
    margins: list[str] = []
    last_line = 0
    tokens = list(_outside_tables(_PARSER.parse(text)))
    # Past its limit the parser drops text.
    if any(token.level >= _PARSER.options.maxNesting - 1 for token in tokens):
        return escape(text)
    for opener, token in zip([None, *tokens], tokens, strict=False):
        match token.type:
            case "blockquote_open":
                margins.append("> ")
            case "list_item_open":
                margins.append(f"{token.info}. " if token.info else "• ")
            case "blockquote_close" | "list_item_close":
                # An item with nothing in it, such as the answer "42.", is only its marker.
                if opener and opener.nesting == 1:
                    lines.append("".join(margins).rstrip())
                margins.pop()
            case _ if token.nesting != -1 and token.map and (block := _block(token, opener, source)):
                if lines and token.map[0] > last_line:
                    lines.append("")
                last_line = token.map[1]
                for line in block.split("\n"):
                    lines.append(("".join(margins) if token.type == "inline" else "") + line)
                    margins = [each if each == "> " else "    " for each in margins]
    return "\n".join(lines) or escape(text)


def _outside_tables(tokens: list[Token]) -> Iterator[Token]:
    is_inside = False
    for token in tokens:
        if not is_inside:
            yield token
        is_inside = token.type == "table_open" or (is_inside and token.type != "table_close")


def _block(token: Token, opener: Token | None, source: list[str]) -> str | None:
    match token.type:
        case "inline" if opener and opener.type == "heading_open" and token.content:
            return f"*{_inline([each for each in token.children or [] if each.tag != 'strong'])}*"
        case "inline":
            return _inline(token.children or [])
        case "fence" | "code_block":
            return "\n".join([FENCE, escape(token.content.removesuffix("\n")), FENCE])
        case "table_open" if token.map:
            return "\n".join([FENCE, *map(escape, source[slice(*token.map)]), FENCE])
        case "hr":
            return "———"
    return None


def _inline(tokens: Sequence[Token]) -> str:
    pieces: list[str] = []
    links: list[tuple[int, str]] = []
    for token in tokens:
        match token.type:
            case "link_open":
                links.append((len(pieces), str(token.attrs["href"])))
            case "link_close":
                start, target = links.pop()
                pieces[start:] = [_link(target, "".join(pieces[start:]))]
            case "image":
                pieces.append(_link(str(token.attrs["src"]), escape(token.content)))
            case "code_inline":
                pieces.append(f"`{escape(token.content)}`")
            case "softbreak" | "hardbreak":
                pieces.append("\n")
            case _:
                pieces.append(_MARKS.get(token.tag) or escape(token.content))
    return "".join(pieces)


def _link(target: str, label: str) -> str:
    target = escape(target)
    link = f"<{target}>" if label in ("", target) else f"<{target}|{' '.join(label.split())}>"
    if _LINKABLE.fullmatch(target) and "<" not in label and _bytes(link) <= _LONGEST_LINK:
        return link
    return f"{label} ({target})".lstrip()


def split(text: str, size: int) -> list[str]:
    """Parts of at most `size` bytes, cut between lines where possible. Code that is cut stays code."""
    room = size - 2 * len(f"{FENCE}\n")
    parts, is_code = [""], False
    for line in text.splitlines(keepends=True):
        is_closing = is_code and line.rstrip("\n") == FENCE
        for piece in [line] if _bytes(line) <= room else _words(line, room):
            if _bytes(parts[-1] + piece) > room and not is_closing:
                if is_code:
                    parts[-1] = parts[-1].removesuffix("\n") + f"\n{FENCE}"
                parts.append(f"{FENCE}\n" if is_code else "")
            parts[-1] += piece
        is_code ^= line.rstrip("\n") == FENCE
    return [part.strip("\n") for part in parts if part.strip()]


def _words(line: str, room: int) -> Iterator[str]:
    for word in re.findall(r"(?:<[^<>]*>|\S)+\s*|\s+", line):
        yield from [word] if _bytes(word) <= room else _UNSPLITTABLE.findall(word)


def _bytes(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))
