"""How a command fails."""


class CommandError(Exception):
    """The command could not start. Its message is printed with no traceback, and the exit code is 2."""


class NoConnectionError(CommandError):
    """A cluster's service is away, or did not let this node in."""
