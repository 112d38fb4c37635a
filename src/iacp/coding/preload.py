"""Loads the hook's modules from one file, which takes half as long as finding and reading each.

Set-up compiles this module and those into that file; see `setup/launcher.py`.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType


def preload(modules: "list[tuple[str, int, CodeType]]") -> None:
    """Each is a name, its source's modification time and its code, and follows those that it imports."""
    # After an upgrade the ordinary imports take over, until set-up is run again.
    try:
        if any(os.stat(code.co_filename).st_mtime_ns != modified for _, modified, code in modules):
            return
    except OSError:
        return
    for name, _, code in modules:
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = code.co_filename
        if code.co_filename.endswith("/__init__.py"):
            module.__path__ = [os.path.dirname(code.co_filename)]
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
        exec(code, vars(module))
