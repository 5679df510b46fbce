"""Puts a date that names its month in another language into English, by the names that Unicode's CLDR lists."""

import re
import unicodedata
from functools import cache

_ENGLISH = ("", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WORD = re.compile(r"[^\d\s.,/()'’-]+")
# Articles and the endings of ordinals, which CLDR does not write.
_ARTICLES = {"am", "den", "le", "er", "el", "il", "op", "de", "d", "o", "e"}
_COMMON = ("de", "fr", "es", "it", "pt", "nl")  # tried first, since loading all takes half a second


def in_english(text: str) -> str:
    """Return ``lundi 9 mars 2015`` as ``mar 9 2015``. English is left as it is, and so is what is in no language."""
    from dateutil.parser import parserinfo

    words, english = _words(text), parserinfo()
    others = [word for word in words if english.weekday(word) is None and not english.jump(word)]
    if len(others) == 1 and english.month(others[0]):
        return text
    is_common = any(months.keys() & words and rest.union(months) >= {*words} for months, rest in _languages(_COMMON))
    readings = set()
    for months, rest in _languages(_COMMON if is_common else None):
        named = [word for word in words if word in months]  # in Spanish, "mar" may first be Tuesday
        if named and rest.issuperset(named[:-1] + [word for word in words if word not in months]):
            readings.add(months[named[-1]])
    if len(readings) != 1:  # listopad is October in Croatian, and November in Czech
        return text
    return f"{_ENGLISH[readings.pop()]} {' '.join(sorted(re.findall('[0-9]+', text), key=len))}"


@cache
def _languages(codes: tuple[str, ...] | None) -> list[tuple[dict[str, int], set[str]]]:
    """Return the months of some languages, or of all official ones, and the other words of their dates."""
    from babel import Locale, localedata
    from babel.core import get_global

    spoken = (each for languages in get_global("territory_languages").values() for each in languages.items())
    official = {code for code, facts in spoken if facts.get("official_status") in ("official", "de_facto_official")}
    languages = []
    for locale in map(Locale.parse, filter(localedata.exists, codes or official | {"la", "de_AT", "eu", "gl", "cy"})):
        forms = [(use, width) for use in ("format", "stand-alone") for width in ("wide", "abbreviated")]
        names = (each for use, width in forms for each in locale.months[use][width].items())
        days = (name for use, width in forms for name in locale.days[use][width].values())
        others = _words(" ".join([*days, *(form.pattern for form in locale.date_formats.values())]))
        months = {_words(name)[-1]: month for month, name in names if not re.search(r"\d", name)}
        languages.append((months, _ARTICLES.union(others)))
    return languages


def _words(text: str) -> list[str]:
    return _WORD.findall(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))
