"""When a person has entered a zone, and how long they have been in it."""

import shapely

from detector.counting.crossing import Place

_CLEAR = 0.15
"""How far from a zone's edge is clear of it, in a person's heights."""
_LINGERING_SECONDS = 1.0
"""Someone who stays near the edge has entered after this long inside."""


class Area:
    def __init__(self, polygon: shapely.Polygon) -> None:
        # A copy, since testing points builds an index in it that threads cannot share.
        self.polygon, self._edge = shapely.Polygon(polygon.exterior.coords), polygon.exterior
        self._depth = polygon.area / polygon.length / 2
        """At most a quarter of the zone's width, so that a narrow one can be entered too."""

    def is_clear(self, place: Place, inside: bool) -> bool:
        clear = min(_CLEAR * place.height, self._depth) if inside else _CLEAR * place.height
        return bool(self._edge.distance(shapely.points(place[:2])) >= clear)


class Visit:
    """From a first step into a zone until the person is clear of it again."""

    def __init__(self, area: Area) -> None:
        self._area = area
        self.entered = False
        """It counts. Until then, it may be a box that jitters on the edge."""
        self.stay = 0.0
        self.inside = True

    def move(self, place: Place, inside: bool, seconds: float) -> bool:
        """Whether it goes on. Time on the other side of the edge is no part of the stay."""
        self.stay += seconds
        self.inside = inside
        if inside and not self.entered:
            self.entered = self.stay >= _LINGERING_SECONDS or self._area.is_clear(place, inside)
        return inside or not self._area.is_clear(place, inside)
