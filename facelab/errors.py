"""The one error that is the user's to mend."""


class InputError(ValueError):
    """A file, folder or setting cannot be used. The message names it and gives the cause."""


def describe(error: Exception) -> str:
    """One plain sentence for the user, whether the fault lay in the input or in the system."""
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename}: {error.strerror.lower()}"
    return str(error)
