class Error(Exception):
    """The base of every error."""


class UserError(Error):
    """The query, a setting, an argument or a file is wrong."""


class ResourceError(Error):
    """Memory, disk, time or another limit ran out."""


class TransientError(Error):
    """The same query may succeed if it is run again."""


class InterruptError(Error):
    """The result was closed before its end. Ctrl-C raises KeyboardInterrupt instead."""


class InternalError(Error):
    """A fault in Riffle."""
