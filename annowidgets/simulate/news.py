"""Invented news sentences, each with its parts of speech, entities and parse."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

ENTITY_TYPES = {
    "nationalities": "MISC",
    "acronyms": "ORG",
    "places": "LOC",
    "people": "PER",
    "organisations": "ORG",
}


def _tagged(pos: str, phrases: str) -> tuple[str, ...]:
    return tuple(" ".join(f"{word}/{pos}" for word in phrase.split()) for phrase in phrases.split(", "))


def _rules(lines: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in lines.strip().splitlines())


# "$name" expands to one of that name's rules, "word/POS" is a token, "[NP ... ]" a phrase, and
# "<people ... >" an entity of that class of word.
GRAMMAR = {
    "sentence": _rules(
        """
        [S $person [VP $met $person $where $when ] ./. ]
        [S $body [VP $did $thing $where ] ./. ]
        [S $body [VP $did $thing $when $where ] ./. ]
        [S $when ,/, $person [VP $did $thing $where ] ./. ]
        [S $person [VP $said [SBAR that/IN [S $body [VP had/VBD [VP $done $thing ] ] ] ] ] ./. ]
        [S $group [VP $went [PP to/TO $place ] [S [VP to/TO [VP $do $thing ] ] ] ] ./. ]
        [S [NP $name ,/, [NP [NP a/DT $job ] [PP from/IN $place ] ] ,/, ] [VP joined/VBD $body $when ] ./. ]
        [S [NP $goods [PP from/IN $place ] ] [VP $moved [PP by/IN [NP $number percent/NN ] ] $when ] ./. ]
        [S $group [VP $met $person [PP after/IN [NP [NP talks/NNS ] [PP with/IN $body ] ] ] ] ./. ]
        [S [PP In/IN $place ] ,/, $group [VP $said [SBAR [S $body [VP would/MD [VP $do $thing ] ] ] ] ] ./. ]
        [S [NP $body and/CC $body ] [VP agreed/VBD [S [VP to/TO [VP $do $thing $where ] ] ] ] ./. ]
        [S [ADVP $however ] ,/, $body [VP $did [NP $thing [PP for/IN $group ] ] $when ] ./. ]
        """
    ),
    "person": ("$name", "$name", "[NP <people $last > ]", "[NP the/DT $nationality $job ]"),
    "name": ("[NP <people $first $last > ]",),
    "body": ("[NP <organisations $firm $trade > ]", "[NP <acronyms $acronym > ]"),
    "group": ("[NP $nationality $jobs ]", "[NP $number $nationality $jobs ]", "[NP $sort $jobs ]"),
    "thing": ("[NP a/DT $quality $plan ]", "[NP the/DT $nationality $plan ]", "[NP the/DT $quality $plan ]"),
    "nationality": ("<nationalities $adjective >",),
    "place": ("[NP <places $town > ]",),
    "where": ("[PP in/IN $place ]", "[PP in/IN $place ]", "[PP near/IN $place ]"),
    "when": ("[PP on/IN [NP $day ] ]", "[PP in/IN [NP $month ] ]", "[NP last/JJ $period ]"),
    "goods": ("[NP $good exports/NNS ]", "[NP $good sales/NNS ]"),
    "first": _tagged(
        "NNP",
        "Amara, Bruno, Chen, Dalia, Emil, Farah, Goran, Hana, Idris, Jonas, Keiko, Lucia, Mateo, Nadia, "
        "Omar, Priya, Rafael, Sofia, Tariq, Vera",
    ),
    "last": _tagged(
        "NNP",
        "Abara, Lindqvist, Okafor, Marchetti, Tanabe, Novak, Haddad, Ferreira, Kowalik, Brandt, Mensah, "
        "Quispe, Dufour, Rahimi, Castellan, Whitlock, Sorensen, Varga, Iyer, Delgado",
    ),
    "town": _tagged(
        "NNP",
        "Lisbon, Nairobi, Oslo, Lima, Hanoi, Cairo, Quebec, Tunis, Seoul, Porto, Accra, Krakow, Chile, "
        "Morocco, Finland, Nepal, Buenos Aires, New Zealand, Cape Town, Sri Lanka, Kuala Lumpur, Costa Rica",
    ),
    "firm": _tagged(
        "NNP", "Northgate, Bluewater, Halden, Corvane, Redfern, Altamar, Kestrel, Ironwood, Silver Birch"
    ),
    "trade": _tagged("NNP", "Bank, Airways, Motors, University, Energy, Foods, Shipping, Institute"),
    "acronym": _tagged("NNP", "NRTA, KLB, OFEX, TVC, ARDU, MPW, SELCO, HBX, IWTU, DKR, CEMA, PQA, URSA"),
    "adjective": _tagged(
        "JJ",
        "Egyptian, Korean, Peruvian, Danish, Kenyan, Brazilian, Polish, Canadian, Thai, Greek, Mexican, "
        "Irish, Turkish, Swiss, Japanese, Nigerian, Dutch, Chilean",
    ),
    "job": _tagged("NN", "minister, coach, lawyer, banker, chemist, senator, diplomat, novelist, pilot"),
    "jobs": _tagged("NNS", "farmers, officials, students, engineers, investors, doctors, traders, teachers"),
    "sort": _tagged("JJ", "local, several, senior, young, many"),
    "quality": _tagged("JJ", "new, costly, secret, joint, revised, modest, controversial, temporary"),
    "plan": _tagged("NN", "contract, budget, proposal, merger, treaty, loan, railway project, trade deal"),
    "good": _tagged("NN", "coffee, steel, timber, wheat, copper, cotton"),
    "met": _tagged("VBD", "met, thanked, criticised, welcomed, interviewed, praised"),
    "did": _tagged("VBD", "announced, rejected, approved, defended, discussed, delayed, backed"),
    "done": _tagged("VBN", "withdrawn, approved, abandoned, rewritten, accepted"),
    "do": _tagged("VB", "review, support, oppose, discuss, finance, negotiate"),
    "said": _tagged("VBD", "said, claimed, confirmed, denied, reported"),
    "went": _tagged("VBD", "flew, travelled, returned, drove"),
    "moved": _tagged("VBD", "rose, fell, grew, dropped"),
    "however": _tagged("RB", "however, meanwhile, unexpectedly, separately"),
    "number": _tagged("CD", "two, three, six, nine, 12, 15, 24, 40"),
    "day": _tagged("NNP", "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday"),
    "month": _tagged("NNP", "January, March, June, September, November"),
    "period": _tagged("NN", "week, month, year, spring"),
}

Entity = tuple[int, int, str]
"""First token, one past the last, and the class of word."""
Bracket = tuple[str, int, int, int]
"""Label, first token, one past the last, and where its last child starts."""


@dataclass(frozen=True, slots=True)
class Sentence:
    tokens: list[str]
    pos: list[str]
    entities: list[Entity]
    brackets: list[Bracket]
    """Parents before their children."""

    @property
    def text(self) -> str:
        return re.sub(r" (?=[,.])", "", " ".join(self.tokens))


@cache
def _symbols(rule: str) -> tuple[tuple[str, str], ...]:
    """Each as (its mark, the rest); a token as (the word, its part of speech)."""
    return tuple(
        (symbol[0], symbol[1:]) if symbol[0] in "$[]<>" else symbol.partition("/")[::2]
        for symbol in rule.split()
    )


def invent_sentence(pick: Callable[[Sequence[str]], str]) -> Sentence:
    tokens: list[str] = []
    pos, entities = [], []
    brackets: list[Bracket] = []
    open_brackets: list[int] = []
    entity_start, entity_class, child_start = 0, "", 0

    def expand(name: str) -> None:
        nonlocal entity_start, entity_class, child_start
        for mark, rest in _symbols(pick(GRAMMAR[name])):
            if mark == "$":
                expand(rest)
            elif mark == "[":
                open_brackets.append(len(brackets))
                brackets.append((rest, len(tokens), 0, 0))
            elif mark == "]":
                at = open_brackets.pop()
                label, start, _, _ = brackets[at]
                brackets[at] = (label, start, len(tokens), child_start)
                child_start = start
            elif mark == "<":
                entity_start, entity_class = len(tokens), rest
            elif mark == ">":
                entities.append((entity_start, len(tokens), entity_class))
            else:
                child_start = len(tokens)
                tokens.append(mark)
                pos.append(rest)

    expand("sentence")
    tokens[0] = tokens[0][0].upper() + tokens[0][1:]
    return Sentence(tokens, pos, entities, brackets)
