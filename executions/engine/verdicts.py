"""How people's decision ends an approval step."""

from collections.abc import Mapping, Sequence

from executions.engine.result import Failure, Restart, Result, Success


def decision_outputs(voters: Sequence[str], comment: str, fields: Mapping[str, str]) -> dict[str, str]:
    return {**fields, "decided_by": ",".join(voters), "comment": comment}


def decision_result(verdict: str, voters: Sequence[str], comment: str, fields: Mapping[str, str]) -> Result:
    """`voters` are all who approved, or the one who denied or asked for changes."""
    outputs, who = decision_outputs(voters, comment, fields), ", ".join(voters)
    if verdict == "approve":
        return Success(outputs, f"Approved by {who}.")
    if verdict == "deny":
        return Failure(f"Denied by {who}" + (f": {comment}" if comment else "."), retryable=False)
    return Restart(comment, f"{who} asked for changes: {comment}", outputs, grants_attempts=True)
