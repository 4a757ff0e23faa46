"""Parses Parlant's prompts and builds their JSON responses. Parlant declares no tools."""

import json
import re

_CHECK = {"guideline_id": "1", "applies": True, "guideline_applied": True}
_CHECK |= dict.fromkeys(("action", "condition", "rationale"), "")
# This response is valid for every guideline prompt, at startup and during a turn.
GUIDELINE_APPLIES = json.dumps(
    {
        "checks": [_CHECK],
        "preamble": "One moment.",
        **dict.fromkeys(("action", "condition", "rationale"), ""),
        **dict.fromkeys(
            (
                "is_continuous",
                "is_customer_dependent",
                "is_agent_intention",
                "is_tool_running_only",
            ),
            False,
        ),
    }
)


def get_prompt(request):
    return request.system + request.text


def find_candidate_tool(request):
    """Return the name of the tool that `request` evaluates, or None."""
    tool_names = re.findall(r'(?:\nName: |\n    "name": ")built-in:(\w+)', get_prompt(request))
    return tool_names[-1] if tool_names else None


def is_message_request(request):
    return "response_body" in get_prompt(request)


def build_tool_response(*calls, is_already_staged=False):
    """Return JSON valid for both tool schemas. `long_response` is for tools without arguments."""
    tool_evaluation = {
        "applicability_rationale": "",
        "is_applicable": bool(calls),
        "same_call_is_already_staged": is_already_staged,
        "relevant_subtleties": "",
    }
    short_response = {
        "should_run": bool(calls),
        "calls": [{"args": arguments} for arguments in calls],
    }
    long_response = {
        "name": "",
        "subtleties_to_be_aware_of": "",
        "tool_calls_for_candidate_tool": [tool_evaluation],
    }
    return json.dumps(short_response | long_response)


def build_message_response(text):
    return json.dumps({"last_message_of_user": "", "guidelines": [], "response_body": text})
