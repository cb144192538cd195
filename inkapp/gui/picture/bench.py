"""The engines of one picture. Each is made on a worker at first use, since that loads Numba."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

from inkapp.progress import Progress
from inkapp.project.picture_page import PictureObject, PicturePage
from inkapp.project.project import Project
from inkapp.tasks.projects.loading import LoadedPicture

if TYPE_CHECKING:
    from inkapp.image.segment.engine import Engine
    from inkapp.tasks.guessing import Guess, Guesser
    from inkapp.tasks.hinting import HintSolver
    from inkapp.tasks.scan_hinting import ScanSolver


class Bench:
    def __init__(self, project: Project, loaded: LoadedPicture) -> None:
        self.loaded = loaded
        self._project, self._rgb = project, loaded.picture.rgb
        self._solver: HintSolver | None = None

    def solver(self, engine: "Engine | None" = None) -> "HintSolver":
        from inkapp.tasks.hinting import HintSolver

        self._solver = self._solver or HintSolver(self._rgb)
        if engine is not None:
            self._solver.use(engine)
        return self._solver

    @cached_property
    def scan(self) -> "ScanSolver":
        from inkapp.tasks.scan_hinting import ScanSolver

        return ScanSolver(self._rgb)

    def guess(self, page: PicturePage, progress: Progress) -> "Guess | None":
        return self._guesser.guess(page, self._rgb, progress)

    def carry(self, item: int, progress: Progress) -> tuple[list[PictureObject], int]:
        from inkapp.tasks.picture_carrying import carry_to

        return carry_to(self._project, item, self._rgb, progress)

    def fit(
        self, page: PicturePage, selection: Collection[int], progress: Progress
    ) -> tuple[list[int], list[PictureObject]]:
        from inkapp.tasks.picture_fitting import fit_to

        return fit_to(page, self._rgb, selection, progress)

    @cached_property
    def _guesser(self) -> "Guesser":
        from inkapp.tasks.guessing import Guesser

        return Guesser(self._project)
