"""How a task came to have gold. Arrays hold positions in `ORIGINS`."""

ORIGINS = ("spot_check", "queue", "chosen", "unknown")
SPOT_CHECK, QUEUE, CHOSEN, UNKNOWN = range(len(ORIGINS))
