"""Sorts some labels, a worker's or the whole team's, into the clusters that a card shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from annowidgets.cards import wording
from annowidgets.cards.ledger import Ledger, plain
from annowidgets.cards.records import Cluster
from annowidgets.cards.word_groups import group_name, typical_words
from annowidgets.data.naming import category_name, describe
from annowidgets.data.word_features import PARTS_OF_SPEECH
from annowidgets.models.core.arrays import BoolArray, IntArray
from annowidgets.models.stats.findings import (
    ANY,
    ENTITY,
    LEAST_MEMBERS,
    SAME,
    Finding,
    Rule,
    are_guessing,
    find,
)

TEAM = "team"
_EXAMPLES, _MOST_FOLDED, _MOST_PROPOSERS, _SAMPLE = 4, 6, 40, 2000
_NEARLY_ALL, _WORTH_SPLITTING = 0.75, 40
_IN_TITLES = {"capitalised", "all-capital", "lower-case", *PARTS_OF_SPEECH}

Shown = tuple[Cluster, IntArray]
"""A cluster and its members' rows."""


class Grouping:
    """`worker=None` is the team. `shown` are the rules of the findings that were on this card before."""

    def __init__(self, ledger: Ledger, worker: int | None, shown: Sequence[Rule] = ()) -> None:
        self.ledger, self.for_team = ledger, worker is None
        self.owner = TEAM if worker is None else str(worker)
        self.rows = np.arange(len(ledger.wrong)) if worker is None else ledger.rows_of(worker)
        who = ledger.votes.worker[self.rows] if worker is None else 0 * self.rows
        guessing = are_guessing(who, ledger.true(self.rows), ledger.given(self.rows))[who]
        self.guesses = bool(guessing.all())
        # What guessers have in common says nothing about the instructions.
        self.rows = self.rows if self.guesses else self.rows[~guessing]
        self.wrong, self.are_tokens = ledger.wrong[self.rows], ledger.items.are_tokens
        self.cells, self.cell = ledger.cells(self.rows, self.for_team)
        proposals = list(self._proposals())
        self.findings = find(
            self.cells, proposals, len(ledger.names), self.are_tokens, shown, self.for_team, self.guesses
        )

    def mistakes(self) -> list[Shown]:
        """The findings, largest first; then what is left of each category, and the scraps together."""
        left, cells = self.wrong.copy(), self.cells
        found = [
            self._mistake(part, is_finding=True) for whole in self.findings for part in self._parts(whole)
        ]
        for finding in self.findings:
            left &= ~finding.hits[self.cell]

        n_kinds, rest = len(self.ledger.names), []
        pairs, sizes = np.unique(
            (cells.true * n_kinds + cells.given)[self.cell[left & cells.wrong[self.cell]]], return_counts=True
        )
        for place in np.argsort(-sizes, kind="stable")[:_MOST_FOLDED]:
            if sizes[place] >= LEAST_MEMBERS or len(pairs) <= 2:
                true, given = divmod(int(pairs[place]), n_kinds)
                rule = Rule(true, SAME if true == given else given)
                chances, hits = cells.scope(rule)
                for finding in self.findings:
                    chances = chances & ~finding.chances if (hits & finding.hits).any() else chances
                rest.append(self._mistake(Finding(rule, chances, hits & chances), is_finding=False))
                left &= ~hits[self.cell]
        scraps = [self._scraps("other mistakes", left)] if left.any() else []
        return sorted([*found, *rest], key=lambda shown: (not shown[0].is_finding, -shown[0].size)) + scraps

    def correct(self) -> list[Shown]:
        """The mixture's clusters of right labels. Those that read alike are one; entities come first."""
        ledger, cells, left = self.ledger, self.cells, ~self.wrong
        true = cells.true[self.cell]
        merged: dict[tuple[int, tuple[int, ...]], BoolArray] = {}
        for members in self._largest(self._mixture * len(ledger.names) + true, ~self.wrong):
            features = self._telling(self.rows[members])
            key = int(true[members.argmax()]), features
            merged[key] = members | merged.get(key, False)
        found = []
        for (kind, features), members in merged.items():
            chances = (cells.true == kind) & cells.matching(Rule(kind, kind, features))
            title = self._titled(wording.success(kind, ledger.names, self.are_tokens), features)
            category = category_name(kind * (len(ledger.names) + 1), ledger.names)
            name = f"right {category} {features}"
            found.append(self._cluster(name, category, title, members, chances, chances & ~cells.wrong))
            left &= ~members
        found.sort(key=lambda shown: (self.are_tokens and not ledger.true(shown[1][0]), -shown[0].size))
        return [*found, self._scraps("other correct", left)] if left.any() else found

    def shared(self) -> list[Shown]:
        """The team's findings that are not down to a few workers."""
        ledger, who, found = self.ledger, self.ledger.votes.worker[self.rows], []
        for finding in (part for whole in self.findings for part in self._parts(whole)):
            cluster, rows = self._mistake(finding, is_finding=True)
            made, met = (np.bincount(who, cells[self.cell]) for cells in (finding.hits, finding.chances))
            sharing = np.flatnonzero((made >= 2) & (made >= met * cluster.rate / 2))
            if cluster.is_finding and len(sharing) >= max(
                min(3, max(len(met) - 1, 2)), 0.2 * (met >= 3).sum()
            ):
                workers = ledger.data.coded.workers[sharing[np.argsort(-made[sharing], kind="stable")]]
                comparison = (
                    f"{cluster.comparison[:-1]}, shared by {len(sharing):,} of {(met > 0).sum():,} workers."
                )
                ids = tuple(map(plain, workers))
                found.append((replace(cluster, workers=ids, n_workers=len(ids), comparison=comparison), rows))
        return sorted(found, key=lambda shown: -shown[0].size)

    @cached_property
    def _mixture(self) -> IntArray:
        """By label. Of the team's labels only a sample of the mistakes is clustered; the others get -1."""
        if not self.for_team:
            return self.ledger.clusters(self.rows)
        mixture, wrong = np.full(len(self.rows), -1), np.flatnonzero(self.wrong)
        if len(sample := wrong[:: len(wrong) // 20_000 + 1]):
            mixture[sample] = self.ledger.clusters(self.rows[sample], as_one_worker=True)
        return mixture

    def _largest(self, codes: IntArray, among: BoolArray) -> Iterator[BoolArray]:
        distinct, sizes = np.unique(codes[among], return_counts=True)
        for place in np.argsort(-sizes, kind="stable")[:_MOST_PROPOSERS]:
            if sizes[place] >= LEAST_MEMBERS:
                yield among & (codes == distinct[place])

    def _proposals(self) -> Iterator[tuple[int, ...]]:
        """Each cluster of mistakes proposes its majority features, two and three at a time."""
        if not self.ledger.features.names:
            return
        for members in self._largest(self._mixture, self.wrong & (self._mixture >= 0)):
            shares = self.cells.features[self.cell[members]].mean(axis=0)
            majority = sorted(f for f in np.argsort(-shares, kind="stable")[:6].tolist() if shares[f] > 0.5)
            yield from (*combinations(majority, 2), *combinations(majority, 3))

    def _parts(self, finding: Finding) -> Iterator[Finding]:
        """A habit that takes in all kinds of words is shown as its mixture's clusters, narrowest first."""
        members, cells = finding.hits[self.cell], self.cells
        names_words = min(finding.rule.features, default=np.inf) < len(self.ledger.features.names)
        if names_words or not self.are_tokens or members.sum() < _WORTH_SPLITTING:
            yield finding
            return
        described = {self._telling(self.rows[cluster]) for cluster in self._largest(self._mixture, members)}
        rules = [
            replace(finding.rule, features=(*features, *finding.rule.features))
            for features in sorted(described)
            if len(features) > 1
        ]
        least = max(LEAST_MEMBERS, 0.02 * members.sum())
        for rule in sorted(rules, key=lambda rule: cells.count @ (finding.hits & cells.matching(rule))):
            matches = cells.matching(rule)
            if cells.count @ (finding.hits & matches) >= least:
                yield Finding(rule, finding.chances & matches, finding.hits & matches)
                finding = Finding(finding.rule, finding.chances & ~matches, finding.hits & ~matches)
        if cells.count @ finding.hits:
            yield finding

    def _telling(self, rows: IntArray) -> tuple[int, ...]:
        """What nearly all of these labels have, as far as it belongs in a title."""
        shares, names = self.ledger.shares(rows), self.ledger.features.names
        common = np.flatnonzero(shares >= _NEARLY_ALL).tolist()
        if self.are_tokens and (in_titles := [feature for feature in common if names[feature] in _IN_TITLES]):
            return tuple(in_titles)
        return tuple(sorted(sorted(common, key=lambda feature: -shares[feature])[:2]))

    def _titled(self, action: str, features: Sequence[int]) -> str:
        names = [self.ledger.features.names[feature] for feature in sorted(set(features))]
        return f"{action}: {describe(names, self.are_tokens)}" if names else action

    def _mistake(self, finding: Finding, is_finding: bool) -> Shown:
        ledger, rule, members = self.ledger, finding.rule, finding.hits[self.cell]
        rows, names = self.rows[members], ledger.names
        features = [feature for feature in rule.features if feature < len(ledger.features.names)]
        if self.are_tokens:
            types = np.bincount(ledger.true(rows))
            entity_type = names[types.argmax()] if types.max() >= 0.9 * len(rows) else None
            group = group_name(self._words(rows)) if is_finding else None
            action = wording.tag_mistake(rule, names, group, entity_type)
            if features:
                features += [f for f in self._telling(rows) if ledger.features.names[f] in _IN_TITLES]
        else:
            action = wording.class_mistake(rule, names)
        cells = self.cells
        is_remainder = (cells.scope(rule)[1] & cells.matching(rule) & ~finding.hits & (cells.count > 0)).any()
        title = self._titled(action, features) if features or not is_remainder else f"{action} (the rest)"
        name = f"{'habit' if is_finding else 'rest'} {rule.true} {rule.given} {rule.features}"
        cluster, rows = self._cluster(
            name, self._category(rule), title, members, finding.chances, finding.hits
        )
        return replace(cluster, is_finding=is_finding and len(rows) >= LEAST_MEMBERS), rows

    def _category(self, rule: Rule) -> str:
        names = self.ledger.names
        if rule.given == SAME or rule.true == ANY:
            return "wrong edge" if self.are_tokens else "any mistake"
        if len(names) == 2:
            return category_name(2 * bool(rule.true) + bool(rule.given), names)
        return " → ".join("entity" if kind == ENTITY else names[kind] for kind in (rule.true, rule.given))

    def _scraps(self, title: str, members: BoolArray) -> Shown:
        everywhere = np.ones(len(self.cells.true), dtype=bool)
        cluster, rows = self._cluster(title, title, title, members, everywhere, None)
        return replace(cluster, features=()), rows

    def _cluster(
        self,
        name: str,
        category: str,
        title: str,
        members: BoolArray,
        chances: BoolArray,
        hits: BoolArray | None,
    ) -> Shown:
        """The rates are of `hits` among `chances`, both by cell; without `hits`, of the members."""
        ledger, cells, rows = self.ledger, self.cells, self.rows[members]
        n_chances = max(int(chances[self.cell].sum()), 1)
        n_hits = len(rows) if hits is None else int(hits[self.cell].sum())
        others_rate, others_met = None, float(cells.others @ chances)
        if hits is not None and others_met:
            others_rate = float(cells.others @ hits) / others_met
        rate, unit = n_hits / n_chances, "token" if self.are_tokens else "task"
        majority = np.flatnonzero(ledger.shares(rows) > 0.5)
        cluster = Cluster(
            id=f"{self.owner}:{name}",
            category=category,
            is_mistake=bool(ledger.wrong[rows[0]]),
            is_finding=False,
            title=title,
            headline=wording.headline(title, len(rows), typical_words(self._words(rows))),
            features=tuple(ledger.features.names[feature] for feature in majority),
            size=len(rows),
            chances=n_chances,
            rate=rate,
            others_rate=others_rate,
            ratio=rate / max(others_rate, 0.5 / others_met) if others_rate is not None else None,
            comparison=wording.comparison(n_hits, n_chances, others_rate, "label" if self.for_team else unit),
            examples=tuple(map(ledger.example, self._examples(rows))),
        )
        return cluster, rows

    def _words(self, rows: IntArray) -> list[str]:
        words, items = self.ledger.items.words, self.ledger.votes.item[rows[:: len(rows) // _SAMPLE + 1]]
        return [words[item] for item in items.tolist() if words[item]] if words else []

    def _examples(self, rows: IntArray) -> list[int]:
        """Different words from different tasks, in an order that no refit changes; doubtful ones last."""
        ledger = self.ledger
        doubtful = ledger.confidence[ledger.votes.item[rows]] < 0.6
        scrambled = (rows * 2_654_435_761) % 2**32 + doubtful * 2**32
        candidates = rows[np.argsort(scrambled)[: 10 * _EXAMPLES]].tolist()
        fresh: list[int] = []
        seen: set[str | int] = set()
        for row in candidates:
            marks: set[str | int] = {ledger.word(row), int(ledger.items.task[ledger.votes.item[row]])}
            if not marks & seen and len(fresh) < _EXAMPLES:
                fresh.append(row)
                seen |= marks
        return list(dict.fromkeys([*fresh, *candidates]))[:_EXAMPLES]
