"""The plain data behind worker cards: what each worker gets wrong, in words and examples."""

from annowidgets.cards.deck import Cards
from annowidgets.cards.ledger import has_cards
from annowidgets.cards.records import Cluster, Confusion, Example, GoldMark, WorkerCard, WorkerSummary

__all__ = ["Cards", "Cluster", "Confusion", "Example", "GoldMark", "WorkerCard", "WorkerSummary", "has_cards"]
