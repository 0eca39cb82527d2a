"""Axes, and the widgets' colours, which stay apart under the common kinds of colour blindness."""

import altair as alt

BLUE = "#1c76d6"
ORANGE = "#de6014"
GREY = "#9ea3ae"
GOLD = "#f5bd1f"
INK = "#1c2330"
PALE = "#f6f7f9"

LIGHT_GRID = alt.Axis(tickCount=6, gridColor="#eceef2", domainColor=GREY, tickColor=GREY)
NAMES = alt.Axis(ticks=False, domain=False, labelLimit=220)
SLANTED_NAMES = alt.Axis(ticks=False, domain=False, labelLimit=160, labelAngle=-45)
