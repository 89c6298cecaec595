"""The one measure of shared words, which merging, the memory, fixes and evaluation all use."""

import pytest

from quorum_core import similarity


@pytest.mark.parametrize(
    ("first", "second", "score"),
    [
        ("It retries the queries", "retrying a query", 1.0),
        ("closeSocket", "close the sockets", 1.0),
        ("The connection is dropped", "connected", 0.5**0.5),
        ("transaction", "translation", 0.0),
        ("interval", "interval internal interface interrupt", 0.5),
        ("it is not there", "it is not there", 0.0),
    ],
)
def test_words_count_by_their_stems(first, second, score):
    assert similarity(first, second) == pytest.approx(score)
    assert similarity(second, first) == pytest.approx(score)


def test_ignored_words_do_not_count():
    assert similarity("total overflows", "total is negative", ignoring="total = 0") == 0.0
