"""Locks that stay usable in a forked process."""

import os
import threading


def fork_safe_lock() -> "threading.RLock":
    """A lock that a fork waits for. A child has none of its parent's other threads to release it."""
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock
