"""`iacp.toml`. It is read again whenever it changes, and a version that is wrong leaves the last in force."""

import logging
import tomllib
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from iacp.rules.policy import Policy, Rule

log = logging.getLogger(__name__)


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp: object = None
        self._policy: Policy | None = None

    def policy(self) -> Policy:
        try:
            found = self._path.stat()
            stamp: object = found.st_mtime_ns, found.st_size, found.st_ino
        except OSError:
            stamp = None
        if self._policy is None or stamp != self._stamp:
            self._stamp, self._policy = stamp, self._read() if stamp else Policy()
        return self._policy

    def _read(self) -> Policy:
        try:
            content = tomllib.loads(self._path.read_text(encoding="utf-8-sig"))
            if unknown := content.keys() - {"rule"}:
                raise ValueError(f"`{min(unknown)}` is not a key here; each rule starts with a line [[rule]]")
            return Policy.model_validate({"rules": content.get("rule", [])})
        except ValidationError as error:
            problem = f"{self._path}: {_explain(error)}."
        except (OSError, ValueError) as error:
            problem = f"{self._path}: {error}."
        if self._policy is None:
            return Policy(problem=problem)
        log.error("%s The policy stays as it was.", problem)
        return self._policy.model_copy(update={"problem": problem})


def _explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    why = problem["msg"].removeprefix("Value error, ")
    match problem["loc"]:
        case (_, int(index), str(key), *_) if problem["type"] == "extra_forbidden":
            near = "".join(f"; did you mean `{each}`" for each in get_close_matches(key, Rule.model_fields, 1))
            return f"rule {index + 1} has the unknown key `{key}`{near}"
        case (_, int(index), str(key), *_):
            return f"rule {index + 1}, `{key}`: {why}"
        case (_, int(index)):
            return f"rule {index + 1}: {why}"
    return "`rule`: each rule starts with a line [[rule]], in double brackets"
