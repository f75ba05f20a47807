"""What surrounds each piece of background work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from flows.workspaces.write import UNAVAILABLE, release_connection

logger = logging.getLogger(__name__)


@contextmanager
def logged() -> Iterator[None]:
    """A fault ends no thread. The row that it concerns is still there, and the sweeper comes back to it."""
    try:
        yield
    except UNAVAILABLE as error:
        logger.error("A background task could not use the database, and will be tried again: %s", error)
    except Exception:
        logger.exception("A background task failed, and will be tried again.")
    finally:
        release_connection()
