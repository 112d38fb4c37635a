"""The variables whose values a script itself settles, as in `stage=production; ./deploy.sh $stage`."""

import re
from collections import Counter

from tree_sitter import Node

# Such a value means the same wherever it is pasted, in quotes or not.
_PLAIN = re.compile(rb"""(\w+)=(["']?)([\w./:@%+ -]+)\2""")
_USE = re.compile(rb"\$(\w+)|\$\{(\w+)\}")
_MENTION = re.compile(rb"(?<![\w${])\w+")


def with_values(root: Node) -> bytes | None:
    """The script with each of them in place of its uses, or None if it has none."""
    script, start = root.text or b"", root.start_byte
    mentions, values = Counter(_MENTION.findall(script)), dict[bytes, bytes]()
    parts, done, pending = [], 0, [root]
    while pending:
        node = pending.pop()
        if node.type == "variable_assignment" and (found := _PLAIN.fullmatch(node.text or b"")):
            # A name that stands anywhere else, as after `for` or `read`, may be given another value there.
            if mentions[found[1]] == 1 and _always_runs(node):
                values[found[1]] = found[3]
        elif node.type.endswith("expansion") and (found := _USE.fullmatch((node.text or b"").lstrip())):
            if value := values.get(found[1] or found[2]):
                parts += [script[done : node.end_byte - start - len(found[0])], value]
                done = node.end_byte - start
        else:
            pending += reversed(node.named_children)
    return b"".join([*parts, script[done:]]) if parts else None


def _always_runs(node: Node) -> bool:
    """Or at least whenever what follows it after `&&` does."""
    while node.parent and node.parent.type in ("declaration_command", "list"):
        if node.prev_sibling and node.prev_sibling.type == "||":
            return False
        node = node.parent
    return node.parent is not None and node.parent.type == "program"
