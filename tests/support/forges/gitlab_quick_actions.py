"""Finds the lines of a note that GitLab runs as quick actions.

GitLab looks in top-level paragraphs. This reads only as much Markdown as it takes to skip code
fences, HTML blocks and `>>>` quotes, and takes any other line for part of such a paragraph.
"""

import re

_NAMES = """
    approve assign assign_reviewer award cc close copy_metadata done draft estimate estimate_time
    label labels lock merge milestone react ready reassign reassign_reviewer rebase relabel
    remove_estimate remove_label remove_milestone remove_reviewer remove_time_estimate
    remove_time_spent reopen request_review reviewer shrug spend spend_time spent submit_review
    subscribe tableflip target_branch title todo unapprove unassign unassign_reviewer unlabel unlock
    unsubscribe
"""
_ACTION = re.compile(rf"/({'|'.join(_NAMES.split())})( .*|\s*)", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,}|>{3,}(?=\s*$))")
_HTML = re.compile(r" {0,3}</?(blockquote|details|div|p|summary|table)(\s|/?>|$)", re.IGNORECASE)


def extract(body):
    """Return the text that is stored, and the quick actions that were in it."""
    kept, actions = [], []
    end = None
    for line in body.replace("\r", "").split("\n"):
        if end:
            end = None if re.fullmatch(end, line) else end
        elif _ACTION.fullmatch(line):
            actions.append(line)
            continue
        else:
            end = _end_of_block(line)
        kept.append(line)
    return "\n".join(kept).rstrip(" \t\n\v\f\0"), actions


def _end_of_block(line):
    """Return the pattern of the line that closes the block that this line opens, if it does."""
    if fence := _FENCE.match(line):
        return rf" {{0,3}}{fence[1]}+[ \t]*"
    if re.match(" {0,3}<!--", line) and "-->" not in line:
        return ".*-->.*"
    return r"[ \t]*" if _HTML.match(line) else None
