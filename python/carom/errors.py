"""What Carom raises and warns of."""


class Error(Exception):
    """The base of `InputError` and `RunError`."""


class InputError(Error, ValueError):
    """Input was refused, and nothing has changed. The program would exit with 2."""


class RunError(Error, RuntimeError):
    """A failure while running. What was stored stays readable. The program would exit with 1."""


class CaromWarning(UserWarning):
    """Something is legal but probably not meant, or a result is doubtful."""
