"""English inflection for rolled results."""

import re

_PHRASE_END_PATTERN = re.compile(
    r"[,;:.!?(]|\s[—–-]\s|\s(?:who|that|which|whose|with|without|in|on|at|as|after|from|under|for|to|by|and|or)\s",
    re.IGNORECASE,
)
_WORD_PATTERN = re.compile(r"[^\W\d_]+(?:['’]s?)?")
_LEADING_COUNT_PATTERN = re.compile(r"^\d[\d,]*\s+")
_MAX_PHRASE_WORDS = 4
_SINGULAR_ENDINGS = {
    **{f"{stem}ves": f"{stem}f" for stem in ("wol", "el", "dwar", "thie", "cal", "hal", "loa", "lea", "hoo")},
    **{f"{word}s": word for word in ("zombie", "pixie", "nixie", "brownie", "kelpie", "selkie", "faerie", "genie")},
    **{f"{word}s": word for word in ("magpie", "valkyrie", "axe", "avalanche", "cache", "canoe")},
    **{f"{word}es": word for word in ("ss", "ch", "sh", "x", "hero", "buffalo", "mosquito", "echo", "walrus", "opus")},
    "wives": "wife",
    "knives": "knife",
    "children": "child",
    "people": "person",
    "geese": "goose",
    "oxen": "ox",
    "mice": "mouse",
    "teeth": "tooth",
    "feet": "foot",
    "men": "man",
    "ies": "y",
    "s": "",
}
"""The singular for each plural ending. The first match applies."""
_SINGULAR_PATTERN = re.compile(r".*(?:ss|us|is|['’]s?)|.{1,2}|omen|specimen|cyclops|chaos|species|gas", re.IGNORECASE)


def singularize_phrase(text: str) -> str:
    """Singularize the first plural word, if any, in the leading noun phrase of `text`.

    >>> [singularize_phrase(text) for text in (" dire wolves with scars", " ogre in chains", " men-at-arms")]
    [' dire wolf with scars', ' ogre in chains', ' man-at-arms']
    """
    phrase = _PHRASE_END_PATTERN.split(text[:200], 1)[0].partition(" of ")[0]
    for match in list(_WORD_PATTERN.finditer(phrase))[:_MAX_PHRASE_WORDS]:
        word = match[0]
        ending = next(filter(word.lower().endswith, _SINGULAR_ENDINGS), None)
        if ending and not _SINGULAR_PATTERN.fullmatch(word):
            singular = word[: -len(ending)] + _SINGULAR_ENDINGS[ending]
            singular = singular.upper() if word.isupper() else word[0] + singular[1:]
            return text[: match.start()] + singular + text[match.end() :]
    return text


def derive_creature_name(name: str) -> str:
    """Derive a singular creature name from the encounter headline `name`.

    >>> [derive_creature_name(name) for name in ("7 eels and 9 herons", "A pack of 12 dire wolves", "An ogre")]
    ['Eel', 'Dire wolf', 'An ogre']
    """
    first_group = re.split(r",?\s(?:and|with)\s(?=\d)", name, maxsplit=1)[0]
    if not (match := re.search(r"(?:^|\sof\s)\d[\d,]*\s+(\S.*)", first_group)):
        return first_group
    singular = singularize_phrase(match[1])
    return singular[0].upper() + singular[1:]


def derive_public_name(name: str) -> str:
    """Return the leading noun phrase of `name`, without its count.

    >>> derive_public_name("9 wolves, hunting by sight"), derive_public_name("A pedlar who buys rumours")
    ('wolves', 'a pedlar')
    """
    phrase, *rest = _PHRASE_END_PATTERN.split(_LEADING_COUNT_PATTERN.sub("", name), 1)
    # A participle after the noun tends to describe a secret, as in "bandits posing as guards".
    phrase = re.sub(r"(?<=\ws)\s\w+(?:ing|ed)\b.*" + (r"|(?<=\w{4})\s\w+(?:ing|ed)$" if rest else ""), "", phrase)
    return re.sub(r"^(?:An?|The)\b", lambda match: match[0].lower(), phrase.strip())
