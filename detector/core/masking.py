"""Addresses without their secrets. Only what is known to be harmless is shown."""

import hashlib
import os
import re
from collections.abc import Iterable

MASK = "***"

# Parameters that choose a camera or a picture, and those whose name alone may be shown.
_CHOICES = (
    "action|cam|camera|ch|channel|chn|codec|compression|device|format|fps|frame|framerate|height"
    "|id|mode|monitor|n|profile|quality|res|resolution|scale|size|src|stream|streamtype|subtype"
    "|track|trackid|transportmode|type|videocodec|width"
)
_CREDENTIALS = "auth|key|pass|password|pwd|sig|token|user|username|usr"
_CHOICE = re.compile(_CHOICES, re.IGNORECASE)
_CREDENTIAL = re.compile(_CREDENTIALS, re.IGNORECASE)

# A name is a few known words and small numbers. Any other word may be a password.
_TERMS = (
    f"{_CHOICES}|amp|api|asf|avc|axis|bin|cctv|cgi|clip|control|current|default|dvr|fast|feed|file"
    "|flv|h26[45]|hevc|high|hls|http|image|img|index|input|ipcam|isapi|jpe?g|live|low|m3u|main"
    "|media|mjpe?g|mpe?g|multicast|now|nph|nvr|onvif|php|picture|play|playback|playlist"
    "|preview|primary|realmonitor|record|recording|rtsp|sdp|secondary|shot|smp|snap|snapshot"
    "|streaming|sub|ucast|unicast|video|view|web|zms"
)
_PLACES = (
    "aisle|alley|back|balcony|barn|basement|bay|bell|bottom|bridge|car|center|centre|checkout"
    "|corner|corridor|counter|court|deck|desk|dock|door|down|drive|east|elevator|entrance|entry"
    "|exit|first|floor|foyer|front|garage|garden|gate|ground|hall|house|indoor|inside|kitchen|lane"
    "|left|lift|living|loading|lobby|lot|lounge|lower|middle|north|office|one|outdoor|outside|park"
    "|parking|path|patio|platform|plaza|pool|porch|rear|reception|right|road|roof|room|second|shed"
    "|shop|side|south|square|stair|station|store|street|terrace|three|till|top|two|upper|walk"
    "|warehouse|way|west|window|yard"
)
_SHORT = r"(?:(?:[a-z]{1,2}|[A-Z])[0-9]{0,4}|[0-9]{1,4}p?)(?![A-Za-z0-9])"
_PIECE = rf"(?i:{_TERMS}|{_PLACES})s?(?:[0-9]{{1,4}}(?![a-z0-9]))?|{_SHORT}"
_NAME = re.compile(
    rf"(?:(?:{_PIECE})[-_.]?){{0,4}}|[0-9]{{3,4}}x[0-9]{{3,4}}|\*{{3}}~[0-9a-f]{{4}}"
)
_FILE = re.compile(
    r"(?!.*[^\W_]{16})[\w .%()-]+\.(avi|jpe?g|m4v|mkv|mov|mp4|png|webm)", re.IGNORECASE
)
_TOKEN_LENGTH = 16

_SCHEME = r"[A-Za-z][A-Za-z0-9+]+:[/\\]+"  # Path() leaves one slash of the two
_HOST = re.compile(r"(\[[\w:.%]+\]|[\w.-]*)(:[0-9]{1,5})?")
_IN_TEXT = re.compile(
    rf"""(?<![^\s'"/\\=(])
    (?: {_SCHEME} (?: [^\s/@]*: (?![0-9]+\b|\s) [^@]* @ )? \S*  # a password may hold spaces
      | (?<![/\\=]) (?: [^\s'"/:]*:\S*@ | [^\s'"/]+@(?=[\w.-]+:[0-9]|[0-9]+\.[0-9]+\.)
                     | [^\s'"?]+\?\S*= ) \S* )""",
    re.VERBOSE,
)


def without_secrets(text: str, given: Iterable[str] = ()) -> str:
    """Mask every address in `text`, with or without its scheme. A file's name is left alone.

    `given` are words that the user typed. They are masked whole, even if they hold spaces.
    """
    for word in given:
        if any(map(str.isspace, word)) and _IN_TEXT.match(word) and not os.path.lexists(word):
            for form in (word, os.path.normpath(word)):
                text = text.replace(form, masked(form))
    return _IN_TEXT.sub(_masked_in_text, text) if re.search(r":[/\\]|[@?]", text) else text


def masked(address: str) -> str:
    scheme = match[0] if (match := re.match(_SCHEME, address)) else ""
    login, host, rest = _parts(address.removeprefix(scheme))
    # Some cameras take parameters in the path, as in /user=ann_password=sesame_channel=1.
    path = re.split(r"[?#;&]|(?<=/)(?=[^/?#;&]*=)", rest, maxsplit=1)[0]
    return scheme + login + host + _path(path) + _parameters(rest.removeprefix(path))


def _masked_in_text(match: re.Match[str]) -> str:
    address = match[0].rstrip(":,;.'\"")
    return match[0] if os.path.lexists(address) else masked(address) + match[0][len(address) :]


def _parts(address: str) -> tuple[str, str, str]:
    """The masked login, the host and the rest. People type passwords with @, / and ? in them."""
    login, at, host, rest = _cut(address, address[: len(_authority(address))].rfind("@"))
    if "@" in rest and ":" in login + host:
        is_host = _HOST.fullmatch(host) is not None
        is_surely_host = is_host and ("." in host or host.startswith(("localhost", "[")))
        in_parameter = "=" in rest.rpartition("@")[0]
        if not is_host or not (is_surely_host or in_parameter):
            login, at, host, rest = _cut(address, address.rfind("@"))
        elif not (is_surely_host and in_parameter):
            return "", MASK, ""  # either reading would show the other's secret
    if not _HOST.fullmatch(host):
        host = MASK
    user, _, password = login.partition(":")
    # A token often stands where the user's name would.
    named = password and re.fullmatch("[a-z]{1,12}", user)
    return (f"{user}:{MASK}@" if named else f"{MASK}@" if at else ""), host, rest


def _cut(address: str, at: int) -> tuple[str, bool, str, str]:
    host = _authority(address[at + 1 :])
    return address[: max(at, 0)], at >= 0, host, address[at + 1 + len(host) :]


def _authority(address: str) -> str:
    return re.split(r"[/\\?#]", address, maxsplit=1)[0]


def _path(path: str) -> str:
    segments = path.split("/")
    return "/".join(
        _hidden(segment) if _CREDENTIAL.fullmatch(before) or not _is_name(segment) else segment
        for before, segment in zip(["", *segments], segments, strict=False)
    )


def _is_name(text: str) -> bool:
    return any(kind.fullmatch(text) for kind in (_NAME, _FILE, _CREDENTIAL))


def _hidden(segment: str) -> str:
    """Some recorders tell cameras apart by a token alone. It is too long to guess from a digest."""
    if len(segment) < _TOKEN_LENGTH:
        return MASK
    return f"{MASK}~{hashlib.sha256(os.fsencode(segment)).hexdigest()[:4]}"


def _parameters(text: str) -> str:
    parts = re.split(rf"([?#;&]|_(?=(?:{_CHOICES}|{_CREDENTIALS})=))", text)
    parts[::2] = map(_parameter, parts[::2])
    return "".join(parts)


def _parameter(text: str) -> str:
    name, equals, value = text.partition("=")
    if not text or (equals and _CHOICE.fullmatch(name) and _NAME.fullmatch(value)):
        return text
    is_known = _CHOICE.fullmatch(name) or _CREDENTIAL.fullmatch(name)
    return f"{name}={MASK}" if equals and is_known else MASK
