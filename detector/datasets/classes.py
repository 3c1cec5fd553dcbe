"""Which class names stand for people."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

PERSON_NAMES = (
    *("person", "persons", "people", "pedestrian", "pedestrians", "human", "humans"),
    *("man", "men", "woman", "women", "adult", "child", "children", "kid", "boy", "girl"),
)

_IGNORE_NAMES = {"dontcare", "dont care", "don t care", "group", "distractor", "reflection"}
_HUMAN_WORDS = {
    *PERSON_NAMES,
    *("baby", "babies", "lady", "ladies", "male", "female", "ped", "walker", "worker", "player"),
    *("crowd", "persongroup", "ridergroup", "rider", "cyclist", "bicyclist", "motorcyclist"),
    *("ignore", "ignored"),
}
_OTHER_THINGS = {
    *("crossing", "crosswalk", "light", "signal", "sign", "lane", "seat", "hole", "no", "non"),
    *("face", "head", "hair", "beard", "eye", "ear", "nose", "mouth", "arm", "hand", "leg", "foot"),
}
"""As in `pedestrian crossing` and `human hand`."""
_OTHER_SUBJECTS = {*_OTHER_THINGS, "car", "vehicle", "truck", "bus", "van", "bicycle", "helmet"}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A class name without differences of case, width and punctuation."""
    return " ".join(re.findall(r"(?:[^\W_]|\?)+", unicodedata.normalize("NFKC", name).casefold()))


@lru_cache(maxsize=4096)
def may_hold_people(name: str) -> bool:
    """Whether a class, such as `rider` or `people group`, would be harmful as background."""
    words = set(re.findall("[a-z]+", plain(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))))
    words |= {word.removesuffix("s") for word in words}
    is_region = plain(name).removesuffix("s") in _IGNORE_NAMES
    return is_region or bool(words & _HUMAN_WORDS and not words & _OTHER_THINGS)


def are_things(names: Iterable[str]) -> bool:
    """Whether a model of these classes is surely not one of people, who are then its background."""
    return all(plain(name) in _OTHER_SUBJECTS for name in names)
