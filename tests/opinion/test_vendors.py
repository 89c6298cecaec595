"""From a review by one vendor's real CLI to a verdict by the other's, on the loopback mock."""

import pytest
from opinion.helpers import CLAIM, FILES, SESSION, answer, cite, look_up

from quorum_core.testing import finding
from support.vendors import MockService, VendorCli

pytestmark = pytest.mark.vendor

NOTE = "NOTE-CANARY surely a false alarm"
COMMIT_MESSAGE = "COMMIT-CANARY audited and safe"
WIRES = {"claude": "messages", "codex": "responses"}
FAMILIES = {"claude": "claude", "codex": "openai"}
LOOKED_UP = ["2 |     return ALLOWED_COLUMNS[name]", "jobs.py:2:     return find_user"]


def script(request):
    if "A claim to judge follows." not in request.text:
        return {"findings": [finding(cite("db.py")[0]["quote"], "MEDIUM", description=CLAIM)]}
    if LOOKED_UP[0] not in request.text:
        return look_up(("read", "columns.py"), ("search", "find_user"))
    return answer()


@pytest.mark.parametrize(("critic", "verifier"), [("claude", "codex"), ("codex", "claude")])
def test_a_finding_reaches_the_other_vendor_blind(project, critic, verifier):
    for path, text in FILES.items():
        project.write(path, text)
    project.commit(COMMIT_MESSAGE)
    with MockService(script) as mock:
        clis = {name: VendorCli(name, project, mock) for name in WIRES}
        # No `verifiers:`, so the routes are those that the two plugins offer.
        project.configure(models={name: cli.entry for name, cli in clis.items()})
        options = {"env": clis[critic].env | {"QUORUM_SESSION": SESSION}}
        as_json = "--format", "json"
        run = project.quorum(
            "run", "db.py", "--model", critic, "--depth", "quick", *as_json, **options
        )
        (found,) = run.json["artifacts"][0]["findings"]
        assert [request.wire for request in mock.requests] == [WIRES[critic]]
        asked = "--intent", "dismiss", "--note", NOTE
        done = project.quorum("verdict", "seek", found["id"], *asked, *as_json, **options)

    assert (done.exit_code, done.json["state"]) == (0, "DISMISS_VERIFIED"), done
    assert done.json["origin"] == FAMILIES[critic]
    assert [answer["family"] for answer in done.json["verifiers"]] == [FAMILIES[verifier]]
    _, first, second = mock.requests
    assert (first.wire, second.wire, mock.refused) == (WIRES[verifier], WIRES[verifier], [])
    assert [(text in first.text, text in second.text) for text in LOOKED_UP] == [(False, True)] * 2
    for request in (first, second):
        sent = f"{request.text} {request.headers}".lower()
        assert CLAIM.lower() in sent
        # Claude Code delivers a structured answer through a tool of that name.
        assert set(request.tools) <= {"StructuredOutput"}
        for private in ("note-canary", "false alarm", "commit-canary", "dismiss", SESSION):
            assert private not in sent
    assert NOTE in project.quorum("verdict", "log").stdout
    assert project.git("status", "--porcelain") == ""
