"""What annowidgets raises and warns. Every message names the place and the remedy."""


class AnnoError(Exception):
    """A problem that the user can put right; the command line shows it without a traceback."""


class InputError(AnnoError, ValueError):
    """A file, table, option or gold mark that cannot be used as given."""


class MissingFileError(InputError, FileNotFoundError):
    """A path that does not exist."""


class LabelError(InputError):
    """One label that its kind cannot parse. Callers add the file, row, task and worker."""


class DistanceError(InputError):
    """A distance that raised or gave an unusable value."""


class LimitError(InputError):
    """Input past one of the adjustable limits."""


class UnsavedMarkError(AnnoError, OSError):
    """The gold log could not be written. The mark is kept in memory and written with the next one."""


class NotFittedError(AnnoError, ValueError, AttributeError):
    """A result was asked of an estimator before `fit`."""


class AnnoWarning(UserWarning):
    """Something was assumed or left out, and the work went on."""
