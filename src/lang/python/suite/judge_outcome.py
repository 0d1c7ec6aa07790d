"""Tests and what came of them, as the judge reads them."""

from __future__ import annotations

import os
import traceback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Result = dict[str, Any]
    # A later result for the same test replaces an earlier one.
    Report = Callable[["Test", Result], None]
    Run = Callable[[list["Test"], Report], None]
    Serve = Callable[[list["Test"], Run], None]

WORK = os.getcwd()
EXPECTED_FAILURE = {"status": "skipped", "message": "it is marked as an expected failure"}


class LackingError(BaseException):
    """No test may take the use of a name that the solution lacks for the error that it expects."""


class Test:
    """Tests of one `family` differ only in their parameters, and so are known by their position too."""

    def __init__(self, item: Any, function: object, key: str, name: str, owner: str, family: str) -> None:
        self.item, self.function, self.name, self.owner = item, function, name, owner
        self.id, self.family = ("".join(c if c >= " " else " " for c in text) for text in (key, family))

    def marked(self, attribute: str) -> Any:
        """By a decorator of gradescope-utils."""
        return getattr(self.function, f"__{attribute}__", None)

    def described(self, default_visibility: object) -> Result:
        weight, message, visibility = map(self.marked, ("weight", "hide_errors", "visibility"))
        visibility = visibility or default_visibility
        return {
            "id": self.id,
            "name": self.name,
            "owner": self.owner,
            "family": self.family,
            "weight": None if weight is None else float(weight),
            "visibility": None if visibility is None else str(visibility),
            "failure_message": str(message) if message else None,
        }

    def scored(self, result: Result) -> Result:
        score = self.marked("score")
        if score is None:
            return result
        # The next test may share this function.
        getattr(self.function, "__func__", self.function).__score__ = None  # type: ignore[attr-defined]
        return {**result, "score": float(score)}


def is_in_the_work(path: str) -> bool:
    """Without mounts, the driver's own folder may lie below the path of the working folder."""
    return path.startswith(WORK + "/") and os.path.dirname(path) != os.path.dirname(__file__)


def of_exception(error: BaseException) -> Result:
    """With only those frames that are in the tests or the solution."""
    stack = traceback.extract_tb(error.__traceback__)
    # Only the last tells what the sandbox refused.
    refused = stack[-1] if stack and isinstance(error, PermissionError) else None
    frames = [frame for frame in stack if is_in_the_work(frame.filename) or frame is refused]
    said = "".join(traceback.format_exception_only(type(error), error))
    if isinstance(error, LackingError):
        said = str(error)
    elif isinstance(error, SystemExit) and frames:
        code = "" if error.code is None else repr(error.code)
        said = f"sys.exit({code}) at {frames[-1].filename}:{frames[-1].lineno} ended the test; return a value instead"
    return {
        "status": "failed" if isinstance(error, AssertionError) else "error",
        "is_lacking": isinstance(error, LackingError),
        "message": (said.splitlines()[-1] if isinstance(error, SyntaxError) else said).replace(WORK + "/", ""),
        "trace": ("".join(traceback.format_list(frames)) + said).replace(WORK + "/", ""),
    }
