"""What came of a test, as the judge reads it."""

from __future__ import annotations

import os
import traceback
from typing import Any

Result = dict[str, Any]

WORK = os.getcwd()
NOT_FOUND: Result = {"status": "error", "message": "the test was not found with this solution"}


def of_exception(error: BaseException) -> Result:
    """With only those frames that are in the tests or the solution."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(WORK + "/")]
    said = "".join(traceback.format_exception_only(type(error), error))
    trace = "".join(traceback.format_list(frames)) + said
    return {
        "status": "failed" if isinstance(error, AssertionError) else "error",
        "message": said.splitlines()[-1] if isinstance(error, SyntaxError) else said,
        "trace": trace.replace(WORK + "/", ""),
    }


def described(test: str, name: str, owner: str, function: object) -> Result:
    """With what the decorators of gradescope-utils say of it."""
    weight, message = getattr(function, "__weight__", None), getattr(function, "__hide_errors__", None)
    return {
        "id": test,
        "name": name,
        "owner": owner,
        "weight": None if weight is None else float(weight),
        "hidden": getattr(function, "__visibility__", None) not in (None, "visible"),
        "failure_message": str(message) if message else None,
    }


def with_score(result: Result, function: object) -> Result:
    score = getattr(function, "__score__", None)
    return result if score is None else {**result, "score": float(score)}
