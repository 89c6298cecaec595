"""Comparing what is read today with what a release stored."""


def assert_holds(present, past):
    """A later release may add keys, and must keep all else."""
    if isinstance(past, dict):
        for key, value in past.items():
            assert_holds(present[key], value)
    elif isinstance(past, list):
        for pair in zip(present, past, strict=True):
            assert_holds(*pair)
    else:
        assert present == past
