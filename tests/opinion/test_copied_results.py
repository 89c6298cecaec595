"""`--from`: a result that CI saved, in a fresh clone that has no run folder."""

import json
import shutil

import pytest
from opinion.desk import QUOTE, report
from opinion.helpers import CLAIM, FILES, SESSION, answer

from quorum_core import QuorumError, seek_verdict
from quorum_core.config.workspace import Tree, open_workspace
from quorum_core.opinion import gate
from quorum_core.registry import Registry
from support.changes import review_change
from support.reviews import PASSWORD, says

SOURCE = "--from", "verdict.json"
REMOVED = "return ALLOWED_COLUMNS[name]"


class Download:
    """A change is reviewed, and then the project is replaced with a fresh clone of it."""

    def __init__(self, desk, *reports):
        self.desk, self.project = desk, desk.project
        self.reports = reports or [report(path="db.py")]
        self.project.git("switch", "-qc", "topic")
        self.project.write("db.py", FILES["db.py"].replace(QUOTE, f"{QUOTE}  # any column"))
        self.project.git("rm", "-q", "columns.py")
        self.head = self.project.commit()
        self.result = desk.run(*self.reports, on=["--diff", "main"]).json
        self.findings = [found for a in self.result["artifacts"] for found in a["findings"]]
        self.finding = self.findings[0]
        self.clone()
        desk.says(answer(files=2))

    def clone(self, *options):
        origin = self.project.home / "origin"
        if not origin.exists():
            self.project.git("clone", "-q", "--bare", ".", str(origin))
        for path in self.project.root.iterdir():
            (shutil.rmtree if path.is_dir() else type(path).unlink)(path)
        self.project.git("clone", "-q", *options, origin.as_uri(), ".")
        self.save()

    def save(self):
        self.project.write("verdict.json", json.dumps(self.result))

    def seek(self, intent="dismiss"):
        self.save()
        return self.desk.verdict("seek", self.finding["id"], *SOURCE, "--intent", intent)

    def accept(self, found=None):
        self.save()
        name = (found or self.finding)["id"]
        return self.desk.quorum("baseline", "add", name, *SOURCE, "--reason", "Known.")

    def refusal(self):
        """Both commands refuse alike, and neither asks a model or writes a baseline."""
        accepted = self.accept()
        assert accepted.exit_code == 1
        with pytest.raises(QuorumError) as error:
            seek_verdict(self.finding["id"], from_file="verdict.json")
        assert self.desk.prompts == ""
        assert not (self.project.root / "quorum-baseline.json").exists()
        assert str(error.value).split()[-1] in accepted.stderr
        return accepted.stderr

    def confirm(self, opinion):
        journal = gate.open_journal(open_workspace(Registry(), Tree.at()), SESSION)
        assert gate.take_turn(journal, opinion["human_decision"]["reply"]).exit_code == 0

    def review_again(self):
        (self.project.root / "verdict.json").unlink()
        return self.desk.review(*self.reports, on=["--diff", "origin/main"])


@pytest.fixture
def download(desk):
    return Download(desk)


def test_a_dismissal_needs_a_person_and_then_applies(download):
    opinion = download.seek()
    assert (opinion["state"], opinion["severity"]) == ("DISMISS_CANDIDATE", "P2")
    assert "before the change" in download.desk.prompts
    download.confirm(opinion)
    (found,) = download.review_again()
    assert found["reason"] == "dismissed by a verified second opinion"


def test_the_verifier_cannot_read_the_file_and_an_edit_to_it_buys_no_try(download):
    download.desk.says(answer(files=1), looks_up=[("search", "run_dir"), ("read", "verdict.json")])
    opinion = download.seek()
    assert opinion["inspected"] == ["db.py"]
    assert "started_at" not in download.desk.prompts
    assert f"add {download.finding['id']} --from verdict.json --reason" in opinion["reason"]

    download.finding["severity"] = "LOW"
    assert "is spent" in download.seek()["refused"]
    rebuttal = "verdict", "rebut", opinion["finding_key"], "--evidence", "verdict.json:1-1"
    assert "not one of the repository's" in download.desk.quorum(*rebuttal).stderr


@pytest.mark.parametrize("forged", [{"severity": "LOW"}, {"origin": "tool"}, {"origin": "gemini"}])
def test_a_dismissal_under_a_false_severity_or_origin_does_not_apply(download, forged):
    download.finding |= forged
    download.confirm(download.seek())
    (found,) = download.review_again()
    assert found["reason"] is None


@pytest.mark.parametrize("origin", ["clade", "user"])
def test_an_origin_that_no_review_gives_is_unknown(download, origin):
    download.finding["origin"] = origin
    opinion = download.seek()
    assert opinion["origin"] == "unknown"
    assert "two models of different families" in opinion["policy"]


def test_accepted_findings_are_honoured_once_they_are_in_the_base(desk):
    removal = report(REMOVED, "HIGH", "Nothing checks the column now", path="columns.py")
    caller = "return find_user(db, checked_column(field))"
    broken = report(caller, "HIGH", "This function is gone", path="api.py", caused_by_change=True)
    download = Download(desk, report(path="db.py"), removal, broken)
    assert len(download.findings) == 3
    for found in download.findings:
        assert download.accept(found).exit_code == 0

    git = desk.project.git
    git("switch", "-q", "main")
    git("add", "quorum-baseline.json")
    git("commit", "-qm", "Accept three findings")
    git("push", "-q", "origin", "main")
    git("switch", "-q", "topic")
    assert [found["reason"] for found in download.review_again()] == ["baselined: Known."] * 3


def test_a_grouped_finding_on_an_old_line_is_honoured(desk):
    """It counts because a duplicate of it reaches the new line, and no critic says `caused`."""
    old, new = FILES["db.py"].splitlines()[0], "    log(column, everything=True)"
    desk.project.write("db.py", FILES["db.py"].replace(old, f"{old}\n{new}"))
    elsewhere = report(new.strip(), "LOW", "Too much is logged", path="db.py")
    model = says(
        correctness=[report(old, "HIGH", path="db.py")],
        completeness=[report(f"{old}\n{new}", path="db.py")],
        security=[elsewhere],
        grouping={"groups": [[1, 2]]},
    )
    (found,) = review_change(model, depth="standard").findings
    assert (found.end_line, len(found.also_at), found.caused_by_change) == (1, 1, False)
    assert desk.quorum("baseline", "add", found.id, "--reason", "Known.").exit_code == 0
    desk.project.git("add", "quorum-baseline.json")
    desk.project.git("commit", "-qm", "Accept it")
    assert review_change(model, depth="standard").findings == ()


def test_a_finding_in_a_deleted_file_reaches_the_verifier(desk):
    download = Download(desk, report(REMOVED, "HIGH", path="columns.py"))
    desk.says(answer("valid", files=2))
    assert download.seek("confirm")["state"] == "CONFIRMED"
    assert REMOVED in desk.prompts


def test_the_error_says_what_to_check_out_or_fetch(download):
    git, head, base = download.project.git, download.head, download.desk.base
    git("switch", "-q", "main")
    assert f"Run `git checkout {head}`." in download.refusal()

    download.clone("--depth=1", "--branch=main")
    assert f"`git fetch origin {head}`, then `git checkout {head}`" in download.refusal()
    git("fetch", "-q", "origin", head)
    git("checkout", "-q", head)
    assert download.seek()["state"] == "DISMISS_CANDIDATE"

    (download.project.home / "prompts").write_text("")
    download.clone("--depth=1")
    assert f"`git fetch origin {base}`" in download.refusal()
    git("fetch", "-q", "origin", base)
    assert download.accept().exit_code == 0


def test_without_a_commit_the_file_must_be_as_it_was_reviewed(download):
    download.result["change"] = None
    reviewed = (download.project.root / "db.py").read_text()
    download.project.write("db.py", reviewed + "x = 1\n")
    assert "db.py is not as it was reviewed" in download.refusal()
    download.project.write("db.py", reviewed.replace("\n", "\r\n"))
    assert download.accept().exit_code == 0


def test_a_damaged_or_planted_file_is_refused(download):
    change, written = download.result["change"], download.project.home / "written"
    (artifact,) = (a for a in download.result["artifacts"] if a["findings"])
    damages = [
        (change, "base", f"--output={written}", "change.base is not the hash"),
        (change, "head", "HEAD", "change.head is not the hash"),
        (artifact, "old_path", "../home/prompts", "not a file of this clone"),
        (download.finding, "path", "api.py", "does not match"),
        (download.finding, "anchor", "0" * 16, "does not match"),
        (download.finding, "line", -3, "does not match"),
    ]
    for holder, key, value, message in damages:
        original, holder[key] = holder[key], value
        assert message in download.refusal()
        holder[key] = original
    assert not written.exists()
    download.project.git("add", "verdict.json")
    assert "tracked by Git" in download.refusal()


def test_files_outside_the_tree_are_not_read(download):
    outside = download.project.home / "outside.py"
    outside.write_text(f'password = "{PASSWORD}"\n')
    (download.project.root / "link.py").symlink_to(outside)
    (artifact,) = (a for a in download.result["artifacts"] if a["findings"])
    hit = {"findings": [], "prescreen": [{"id": "PS-002", "status": "FAIL"}]}
    paths = [str(outside), "../home/outside.py", "link.py", "x" * 5000, "a\0b"]
    download.result["artifacts"] += [artifact | hit | {"path": path} for path in paths]
    download.finding["related"] = {"path": paths[0], "line": 1, "end_line": 1, "text": "password"}
    assert download.seek()["state"] == "DISMISS_CANDIDATE"
    state = (download.project.root / ".sd0x/quorum-verdicts.json").read_text()
    assert json.loads(state)["state"]["attempts"][0]["masked_from"] == []
    assert "outside.py" not in state


def test_credentials_in_the_file_are_masked(download):
    secret = f'password = "{PASSWORD}"'
    download.finding |= {"description": f"{CLAIM}: {secret}", "criterion": secret}
    shown = [json.dumps(download.seek()), download.accept().stdout, download.desk.prompts]
    shown.append(download.desk.quorum("report", *SOURCE).stdout)
    for name in ("quorum-baseline.json", ".sd0x/quorum-verdicts.json"):
        shown.append((download.project.root / name).read_text())
    assert PASSWORD not in "".join(shown)
    assert "".join(shown).count(CLAIM) >= 5
