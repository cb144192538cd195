"""A geometry that inkapp does not have."""

import numpy as np

from inkapp.geometry import Polygonal


class Diamond(Polygonal):
    """A square on its tip, given by its centre and a corner."""

    name = "diamond"

    @property
    def vertices(self):
        centre, corner = self.points
        x, y = corner - centre
        return centre + np.array([[x, y], [-y, x], [-x, -y], [y, -x]])

    def with_vertex(self, index, place):
        return Diamond(np.array([self.points[0], place]))
