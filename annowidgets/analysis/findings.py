"""Sorts a worker's labels, or the whole team's, into findings, other mistakes and groups of right labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from annowidgets.analysis.judged_labels import JudgedLabels
from annowidgets.data.word_features import PARTS_OF_SPEECH
from annowidgets.models.core.arrays import BoolArray, IntArray
from annowidgets.models.stats.findings import ANY, LEAST_MEMBERS, SAME, Finding, Rule, are_guessing, find

_MOST_FOLDED, _MOST_PROPOSERS = 6, 40
_NEARLY_ALL, _WORTH_SPLITTING = 0.75, 40
_IN_TITLES = {"capitalised", "all-capital", "lower-case", *PARTS_OF_SPEECH}


@dataclass(frozen=True, eq=False)
class LabelGroup:
    """Labels that have something in common, with how often the worker and the others give such labels."""

    role: str
    """A "habit" passed the test, "rest" is what is left of a category; else "right", or "other"."""
    rule: Rule
    rows: IntArray
    n_hits: int
    n_chances: int
    others_hits: float
    others_chances: float
    """The other workers' counts on the same items."""
    features: tuple[int, ...]
    """Those that describe it."""
    is_partial: bool = False
    """Whether a finding holds some of the labels that the rule covers."""
    workers: tuple[int, ...] = ()
    n_workers_met: int = 0
    """For the team: who shares the mistake, the most frequent first, and how many met such items."""

    @property
    def is_finding(self) -> bool:
        return self.role == "habit" and len(self.rows) >= LEAST_MEMBERS


class FindingSearch:
    """`worker=None` is the team. `shown` are the rules of the findings that were on this card before."""

    def __init__(self, judged: JudgedLabels, worker: int | None, shown: Sequence[Rule] = ()) -> None:
        self.judged, self.for_team = judged, worker is None
        self.rows = np.arange(len(judged.wrong)) if worker is None else judged.rows_of(worker)
        who = judged.votes.worker[self.rows] if worker is None else 0 * self.rows
        guessing = are_guessing(who, judged.true(self.rows), judged.given(self.rows))[who]
        self.guesses = bool(guessing.all())
        # What guessers have in common says nothing about the instructions.
        self.rows = self.rows if self.guesses else self.rows[~guessing]
        self.wrong, self.are_tokens = judged.wrong[self.rows], judged.items.are_tokens
        self.cells, self.cell = judged.cells(self.rows, self.for_team)
        proposals = list(self._proposals())
        self.findings = find(
            self.cells, proposals, len(judged.names), self.are_tokens, shown, self.for_team, self.guesses
        )

    def mistakes(self) -> list[LabelGroup]:
        """The findings, largest first; then what is left of each category, and all the others together."""
        left, cells = self.wrong.copy(), self.cells
        found = [self._mistake("habit", part) for whole in self.findings for part in self._parts(whole)]
        for finding in self.findings:
            left &= ~finding.hits[self.cell]

        n_types = len(self.judged.names)
        pairs, sizes = np.unique(
            (cells.true * n_types + cells.given)[self.cell[left & cells.wrong[self.cell]]], return_counts=True
        )
        for place in np.argsort(-sizes, kind="stable")[:_MOST_FOLDED]:
            if sizes[place] >= LEAST_MEMBERS or len(pairs) <= 2:
                true, given = divmod(int(pairs[place]), n_types)
                rule = Rule(true, SAME if true == given else given)
                chances, hits = cells.scope(rule)
                for finding in self.findings:
                    chances = chances & ~finding.chances if (hits & finding.hits).any() else chances
                found.append(self._mistake("rest", Finding(rule, chances, hits & chances)))
                left &= ~hits[self.cell]
        return sorted(found, key=lambda group: (not group.is_finding, -len(group.rows))) + self._others(left)

    def correct(self) -> list[LabelGroup]:
        """The mixture's clusters of right labels. Those that read alike are one; entities come first."""
        cells, left, true = self.cells, ~self.wrong, self.cells.true[self.cell]
        merged: dict[Rule, BoolArray] = {}
        for members in self._largest(self._mixture * len(self.judged.names) + true, ~self.wrong):
            code = int(true[members.argmax()])
            rule = Rule(code, code, self._typical_features(self.rows[members]))
            merged[rule] = members | merged.get(rule, False)
        found = []
        for rule, members in merged.items():
            chances = (cells.true == rule.true) & cells.matching(rule)
            found.append(self._group("right", Finding(rule, chances, chances & ~cells.wrong), members))
            left &= ~members
        found.sort(key=lambda group: (self.are_tokens and not group.rule.true, -len(group.rows)))
        return found + self._others(left)

    def shared(self) -> list[LabelGroup]:
        """The team's findings that are not down to a few workers."""
        who, found = self.judged.votes.worker[self.rows], []
        for finding in (part for whole in self.findings for part in self._parts(whole)):
            group = self._mistake("habit", finding)
            made, met = (np.bincount(who, cells[self.cell]) for cells in (finding.hits, finding.chances))
            sharing = np.flatnonzero((made >= 2) & (made >= met * (group.n_hits / group.n_chances) / 2))
            if group.is_finding and len(sharing) >= max(min(3, max(len(met) - 1, 2)), 0.2 * (met >= 3).sum()):
                workers = tuple(sharing[np.argsort(-made[sharing], kind="stable")].tolist())
                found.append(replace(group, workers=workers, n_workers_met=int((met > 0).sum())))
        return sorted(found, key=lambda group: -len(group.rows))

    @cached_property
    def _mixture(self) -> IntArray:
        """By label. Of the team's labels only a sample of the mistakes is clustered; the others get -1."""
        if not self.for_team:
            return self.judged.clusters(self.rows)
        mixture, wrong = np.full(len(self.rows), -1), np.flatnonzero(self.wrong)
        if len(sample := wrong[:: len(wrong) // 20_000 + 1]):
            mixture[sample] = self.judged.clusters(self.rows[sample], as_one_worker=True)
        return mixture

    def _largest(self, codes: IntArray, among: BoolArray) -> Iterator[BoolArray]:
        distinct, sizes = np.unique(codes[among], return_counts=True)
        for place in np.argsort(-sizes, kind="stable")[:_MOST_PROPOSERS]:
            if sizes[place] >= LEAST_MEMBERS:
                yield among & (codes == distinct[place])

    def _proposals(self) -> Iterator[tuple[int, ...]]:
        """Each cluster of mistakes proposes its majority features, two and three at a time."""
        if not self.judged.features.names:
            return
        for members in self._largest(self._mixture, self.wrong & (self._mixture >= 0)):
            shares = self.cells.features[self.cell[members]].mean(axis=0)
            majority = sorted(f for f in np.argsort(-shares, kind="stable")[:6].tolist() if shares[f] > 0.5)
            yield from (*combinations(majority, 2), *combinations(majority, 3))

    def _parts(self, finding: Finding) -> Iterator[Finding]:
        """A habit that takes in all sorts of words is shown as its mixture's clusters, narrowest first."""
        members, cells = finding.hits[self.cell], self.cells
        names_words = min(finding.rule.features, default=np.inf) < len(self.judged.features.names)
        if names_words or not self.are_tokens or members.sum() < _WORTH_SPLITTING:
            yield finding
            return
        described = {
            self._typical_features(self.rows[cluster]) for cluster in self._largest(self._mixture, members)
        }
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

    def _typical_features(self, rows: IntArray) -> tuple[int, ...]:
        """What nearly all of these labels have, as far as it belongs in a title."""
        shares, names = self.judged.shares(rows), self.judged.features.names
        common = np.flatnonzero(shares >= _NEARLY_ALL).tolist()
        if self.are_tokens and (in_titles := [feature for feature in common if names[feature] in _IN_TITLES]):
            return tuple(in_titles)
        return tuple(sorted(sorted(common, key=lambda feature: -shares[feature])[:2]))

    def _mistake(self, role: str, finding: Finding) -> LabelGroup:
        cells, rule, names = self.cells, finding.rule, self.judged.features.names
        group = self._group(role, finding, finding.hits[self.cell])
        # For tokens, the codes past the named features stand for entity types.
        features = [feature for feature in rule.features if feature < len(names)]
        if self.are_tokens and features:
            features += [each for each in self._typical_features(group.rows) if names[each] in _IN_TITLES]
        elsewhere = cells.scope(rule)[1] & cells.matching(rule) & ~finding.hits & (cells.count > 0)
        return replace(group, features=tuple(features), is_partial=bool(elsewhere.any()))

    def _group(self, role: str, finding: Finding, members: BoolArray) -> LabelGroup:
        hits, chances = finding.hits, finding.chances
        own = int(hits[self.cell].sum()), max(int(chances[self.cell].sum()), 1)
        others = float(self.cells.others @ hits), float(self.cells.others @ chances)
        return LabelGroup(role, finding.rule, self.rows[members], *own, *others, finding.rule.features)

    def _others(self, members: BoolArray) -> list[LabelGroup]:
        rows = self.rows[members]
        group = LabelGroup("other", Rule(ANY, ANY), rows, len(rows), len(self.rows), 0, 0, ())
        return [group] if len(rows) else []
