"""Everyday names for groups of English words. They only name a cluster; they play no part in finding it."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_NATIONALITIES = """
afghan african albanian algerian american angolan arab argentine argentinian armenian asian australian
austrian azerbaijani bangladeshi basque belarusian belgian bolivian bosnian brazilian british bulgarian
burmese cambodian cameroonian canadian catalan chechen chilean chinese colombian congolese croat croatian
cuban cypriot czech dane danish dominican dutch ecuadorian egyptian emirati english eritrean estonian
ethiopian european filipino finn finnish french georgian german ghanaian greek guatemalan haitian honduran
hungarian icelandic indian indonesian iranian iraqi irish israeli italian ivorian jamaican japanese
jordanian kazakh kenyan korean kurd kurdish kuwaiti laotian latvian lebanese liberian libyan lithuanian
macedonian malaysian malian maltese mexican moldovan mongolian moroccan mozambican namibian nepalese nepali
nicaraguan nigerian norwegian omani pakistani palestinian panamanian paraguayan peruvian philippine polish
portuguese qatari romanian russian rwandan salvadoran saudi scottish senegalese serb serbian singaporean
slovak slovenian somali soviet spaniard spanish sudanese swede swedish swiss syrian taiwanese tanzanian
thai tibetan tunisian turk turkish ugandan ukrainian uruguayan uzbek venezuelan vietnamese welsh yemeni
yugoslav zambian zimbabwean
"""
_DATES = """
monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
september october november december jan feb mar apr jun jul aug sep sept oct nov dec
"""
_TITLES = """
mr mrs ms dr prof professor sir president minister prime chancellor senator governor mayor secretary king
queen prince princess pope general judge chairman
"""
_GROUP_OF = {
    word: name
    for name, words in (("nationalities", _NATIONALITIES), ("days and months", _DATES), ("titles", _TITLES))
    for word in words.split()
}
_MOST = 0.6


def group_name(words: Sequence[str]) -> str | None:
    """What most of these words are, if there is a name for it."""
    most = _MOST * len(words)
    return next((name for name, count in Counter(map(_group, words)).items() if count >= most), None)


def typical_words(words: Sequence[str]) -> list[str]:
    """The words worth quoting: those of the group, if there is one, and not bare punctuation."""
    if name := group_name(words):
        return [word for word in words if _group(word) == name]
    return [word for word in words if any(map(str.isalnum, word))] or list(words)


@lru_cache(maxsize=2**14)
def _group(word: str) -> str | None:
    stem = word.lower().rstrip(".")
    if word[:1].isupper() and (group := _GROUP_OF.get(stem) or _GROUP_OF.get(stem.removesuffix("s"))):
        return group
    letters = word.replace(".", "").replace("&", "")
    return "acronyms" if letters.isalpha() and letters.isupper() and 2 <= len(letters) <= 4 else None
