class DocRelError(ValueError):
    """A problem that the user can fix. The message says how."""


class DocRelWarning(UserWarning):
    """The work goes on, but the result may not be what the user meant."""
