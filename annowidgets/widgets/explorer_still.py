"""The explorer without a kernel: the least certain answers, and the workers with their skills."""

from collections.abc import Sequence
from html import escape

import numpy as np

from annowidgets.review.review import Review
from annowidgets.views.label import summary

_ROWS = 10
_BOX = 'style="font:13px/1.45 system-ui,sans-serif;padding:12px;border:1px solid #8885;border-radius:8px"'
_CELL = 'style="padding:3px 8px;text-align:left;overflow-wrap:break-word"'


def explorer_html(review: Review) -> str:
    data, model, quality = review.data, review.model, review.quality()
    coded, estimates = data.coded, model.estimates_
    layout = coded.layout
    tasks = [
        (
            escape(str(coded.tasks[task])[:60]),
            escape(summary(data, coded.tasks[task], estimates.answer[task])),
            "★ gold" if estimates.is_gold[task] else _bar(estimates.confidence[task]),
        )
        for task in np.argsort(estimates.confidence, kind="stable")[:_ROWS]
    ]
    best_first = np.argsort(-estimates.skill, kind="stable")
    is_cut = len(best_first) > _ROWS
    counts = np.bincount(layout.worker, minlength=layout.n_workers)
    workers = [
        (
            escape(str(coded.workers[worker])[:60]),
            f"{estimates.skill[worker]:.2f}",
            f"{estimates.skill_low[worker]:.2f} to {estimates.skill_high[worker]:.2f}",
            f"{counts[worker]:,}",
        )
        for worker in (best_first[np.r_[: _ROWS // 2, -_ROWS // 2 : 0]] if is_cut else best_first)
    ]
    notes = "".join(f"<div>{escape(note)}</div>" for note in estimates.notes)
    return (
        # The classes keep MathJax from typesetting users' dollar signs.
        f'<div class="tex2jax_ignore mathjax_ignore" {_BOX}>'
        f"<b>{layout.n_labels:,} labels ({escape(data.kind)}) · {layout.n_tasks:,} tasks · "
        f"{layout.n_workers:,} workers · {quality.n_gold:,} gold</b>"
        f"<div>{escape(type(model).__name__)} puts the answers' quality at {quality.estimate:.0%} "
        f"({quality.low:.0%} to {quality.high:.0%}). {escape(quality.basis)}</div>{notes}"
        '<div style="display:flex;flex-wrap:wrap;gap:0 24px">'
        + _table("Least certain answers", ("Task", "Answer or text", "Confidence"), tasks, 3)
        + _table(
            "Best and weakest workers" if is_cut else "Workers",
            ("Worker", "Skill", "90% interval", "Labels"),
            workers,
            1,
        )
        + '</div><div style="opacity:.7">A still view of the explorer. Run the cell to use it.</div></div>'
    )


def _bar(share: float) -> str:
    bar = f"display:inline-block;height:7px;width:{share * 40:.0f}px;background:#1c76d6;margin-left:6px"
    return f'<span style="white-space:nowrap">{share:.0%}<span style="{bar}"></span></span>'


def _table(title: str, columns: tuple[str, ...], rows: Sequence[tuple[str, ...]], width: int) -> str:
    head = "".join(f"<th {_CELL}>{column}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(f'<td {_CELL}>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return (
        f'<div style="flex:{width} 1 300px;margin-top:10px"><b>{title}</b>'
        '<table style="width:100%;table-layout:auto">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
