"""What the layers above must hear of, though this one cannot import them."""

from django.dispatch import Signal

# Sent with `user` and `workspace`, inside the transaction, after a member is removed, changes role or is disabled.
standing_changed = Signal()
