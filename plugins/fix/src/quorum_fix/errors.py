"""The way in which any step turns a proposal down."""


class UnusableError(Exception):
    """A proposal cannot be used. The model and the user both read the message."""


class LeftToUserError(UnusableError):
    """Asking the model again would not help."""
