"""What a server or a worker says of itself, as it starts and stops."""

from console.cli.terminal import say, show


def announce(text: str, colour: str | None = None) -> None:
    """With a colour it is a remark, for standard error. Where the log is JSON, no line may be anything else."""
    import logging

    from django.conf import settings

    if settings.LOG_FORMAT == "json":
        logging.getLogger(__name__).info(text.strip())
    elif colour:
        say(text, colour)
    else:
        show(text)
