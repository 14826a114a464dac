class DocRelError(ValueError):
    """A problem that the user can fix. The message says how."""


class DocRelWarning(UserWarning):
    """The work goes on, but the result may not be what the user meant."""


def missing_extra(what: str, extra: str, error: ImportError) -> DocRelError:
    return DocRelError(
        f'{what} needs an extra ({error}). In a clone of spacy-docrel: pip install ".[{extra}]"'
    )
