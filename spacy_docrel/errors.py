class DocRelError(ValueError):
    """A problem that the user can fix. The message says how."""


class DocRelWarning(UserWarning):
    """The work goes on, but the result may not be what the user meant."""


def missing_extra(what: str, extra: str) -> DocRelError:
    return DocRelError(
        f'{what} needs an extra. In a clone of spacy-docrel, run: pip install ".[{extra}]"'
    )
