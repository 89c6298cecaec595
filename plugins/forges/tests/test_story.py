"""The life of a pull request, on each host."""

from quorum_core.testing import finding
from support.forges.shop import BASE, DEFECTIVE, INJECTION, QUERY, QUERY_LINE, RUN

REWORDED = INJECTION | {
    "description": "Whoever chooses that argument can read other customers' rows.",
    "evidence_result": f"{QUERY}\n    {RUN}",
}


def test_a_defect_is_reported_waived_brought_back_and_fixed(shop):
    pull = shop.open()
    shop.review(expect=2)
    (thread,) = pull.threads()
    assert (thread.path, thread.line, thread.side) == ("orders.py", QUERY_LINE, "new")
    assert INJECTION["description"] in thread.comments[0].body
    assert QUERY in thread.comments[0].body
    assert INJECTION["remediation"] in thread.comments[0].body
    assert len(pull.comments()) == 1
    assert "Quorum: REVISE" in shop.summary()

    # An unrelated commit moves the line, and the critic now words and quotes it differently.
    moved = f'"""The orders."""\n\n{DEFECTIVE}'
    head = shop.push({"orders.py": moved, "notes.txt": "Nothing to see.\n"})
    shop.says(REWORDED)
    shop.review(expect=2)
    assert len(pull.threads()) == 1
    assert len(pull.comments()) == 1
    assert head[:10] in shop.summary()

    pull.comment("author", f"/quorum accept {shop.shown_id()} Trust me.")
    shop.review(expect=2)
    (answer,) = shop.answers()
    assert "The author of a pull request cannot accept" in answer

    pull.reply(thread, "maintainer", "/quorum accept Names come from our own list.")
    result = shop.review("--format", "json", expect=0).json
    (waived,) = [found for artifact in result["artifacts"] for found in artifact["suppressed"]]
    assert waived["reason"] == "waived: Names come from our own list. (by maintainer)"
    assert "Quorum: PASS" in shop.summary()
    assert "Names come from our own list. (by maintainer)" in shop.summary()
    assert "Not counted" in pull.threads()[0].comments[0].body

    shop.push({"orders.py": f"# Orders\n{moved}"})
    shop.says(INJECTION)
    shop.review(expect=0)
    assert len(shop.answers()) == 1

    edited = QUERY.replace("*", "id, total")
    shop.push({"orders.py": DEFECTIVE.replace(QUERY, edited)})
    shop.says(INJECTION | {"evidence_result": edited})
    shop.review(expect=2)
    old, new = pull.threads()
    assert "No longer found" in old.comments[0].body
    assert new.line == QUERY_LINE
    assert edited in new.comments[0].body

    safe = 'return connection.execute("SELECT * FROM orders WHERE name = ?", [name]).fetchall()'
    shop.push({"orders.py": f"{BASE}\n\ndef find_orders(name):\n    {safe}\n"})
    shop.review(expect=0)
    assert "Quorum: PASS" in shop.summary()
    assert "No findings" in shop.summary()
    assert len(pull.threads()) == 2
    for thread in pull.threads():
        assert "No longer found" in thread.comments[0].body
        # GitHub's usual token may not resolve, and Gitea's API cannot.
        assert thread.resolved == (shop.kind == "gitlab")


def test_threads_hang_on_added_unchanged_and_removed_lines_of_files_with_odd_names(shop):
    old_name, name = "old name.txt", 'größe "neu".txt'
    lines = [f"This is line number {number}.\n" for number in range(1, 61)]
    changed = ["A new first line.\n", *lines[:29], *lines[30:]]
    pull = shop.open({old_name: None, name: "".join(changed)}, {old_name: "".join(lines)})
    about = {"path": name, "caused_by_change": True}
    shop.says(
        finding("A new first line.", description="Added.", **about),
        finding("This is line number 2.", description="Unchanged.", **about),
        finding("This is line number 30.", description="Removed.", **about),
        finding("This is line number 15.", description="Far from any hunk.", **about),
        finding("This is line number 3.", "LOW", description="Minor.", **about),
    )
    shop.review(expect=2)

    places = {(thread.path, thread.side, thread.line) for thread in pull.threads()}
    assert places == {(name, "new", 1), (name, "new", 3), (name, "old", 30)}
    assert "Far from any hunk." in shop.summary()
    assert "> This is line number 15." in shop.summary()
    assert "Minor." in shop.summary()
    before = shop.own_bodies()
    shop.review(expect=2)
    assert shop.own_bodies() == before


def test_a_waiver_that_someone_else_edited_or_an_outsider_wrote_does_not_count(shop):
    pull = shop.open()
    shop.review(expect=2)
    command = f"/quorum accept {shop.shown_id()} It is fine."
    pull.edit(pull.comment("maintainer", "I will look at it."), "author", command)
    pull.comment("outsider", command)
    shop.review(expect=2)
    edited, outside = shop.answers()
    assert ("It has changed" if shop.kind == "gitea" else "Someone else has edited it") in edited
    assert "Only someone with write access" in outside


def test_a_token_that_cannot_write_is_named_and_gives_no_pass(shop):
    pull = shop.open()
    shop.says()
    done = shop.review(expect=1, token="read")
    assert "The review could not be posted" in done.stderr
    assert f"{shop.kind.upper()}_TOKEN may write comments" in done.stderr
    assert pull.comments() == []
