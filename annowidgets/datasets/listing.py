"""The public sets: what each is, whose it is, and which of the files in files.tsv make it up."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Listing:
    kind: str
    description: str
    credit: str
    terms: str
    files: dict[str, str]
    distance: str | None = None
    read_tasks: Callable[[Path], pd.DataFrame] | None = None


def _japanese_sources(path: Path) -> pd.DataFrame:
    """The third column is the reference translation, which the workers did not see."""
    return pd.read_csv(path, sep="\t", usecols=[0, 1], header=0, names=["task", "text"])


def _files(stem: str, **endings: str) -> dict[str, str]:
    return {role: stem + ending for role, ending in endings.items()}


def _class_set(name: str, description: str) -> Listing:
    return Listing(
        "category",
        description,
        "The crowd of an earlier study, as collected by Li, Rubinstein and Cohn 2019",
        "The repository is under the MIT licence",
        _files(
            f"truth-inference-at-scale/SpectralMethodsMeetEM/{name}/", labels="label.csv", gold="truth.csv"
        ),
    )


LISTINGS = {
    "jaen_t1": Listing(
        "text",
        "Japanese sentences translated into English",
        "The crowd of Li and Fukumoto 2019 (CrowdWSA)",
        "CC BY 4.0",
        _files(
            "CrowdWSA2019/CrowdWSA2019_T1_", labels="label_anonymous.tsv", gold="gt.tsv", tasks="jp_en.tsv"
        ),
        read_tasks=_japanese_sources,
    ),
    "speech_clean": Listing(
        "text",
        "Transcripts of LibriSpeech's test-clean recordings",
        "The crowd of Pavlichenko, Stelmakh and Ustalov 2021 (CrowdSpeech)",
        "CC BY 4.0",
        _files("CrowdSpeech/crowdspeech-test-clean-", labels="crowd.tsv", gold="gt.txt"),
        distance="wer",
    ),
    "pico": Listing(
        "spans",
        "Where medical abstracts describe a trial's participants (offsets only, no text)",
        "The crowd of Nguyen, Wallace, Li, Nenkova and Lease 2017",
        "Not stated",
        _files("annotationmodeling/PICO/PICO-annos-", labels="crowdsourcing.json", gold="professional.json"),
    ),
    "parses_noisy": Listing(
        "tree",
        "Constituency parses by a simulated crowd in which weak workers agree",
        "Simulated by Braylan and Lease 2020",
        "The repository is under the BSD 3-clause licence",
        _files("annotationmodeling/parser_hard", labels=".csv", gold="_gold.json"),
    ),
    "boxes": Listing(
        "boxes",
        "Bounding boxes (coordinates only, no images)",
        "The crowd whose labels are published in Braylan's annotationmodeling repository",
        "The repository is under the BSD 3-clause licence",
        _files("annotationmodeling/boundingbox_", labels="data.csv", gold="gold.json"),
    ),
    "ner": Listing(
        "tags",
        "Named entities in CoNLL-2003 news sentences",
        "The crowd of Rodrigues, Pereira and Ribeiro 2014",
        "Reuters' terms apply to the text",
        _files("crowd-NER/one-third/", labels="answers.txt", gold="ground_truth.txt"),
    ),
    "rte": _class_set("rte", "Whether one sentence entails another"),
    "dog": _class_set("dog", "Which of four breeds a photograph shows"),
}
