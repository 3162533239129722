"""What a query needs of a search, whichever it is."""

from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from ..jit.structs import Struct
from ..mesh.mesh import Mesh
from .workspace import Workspace


class Engine(Protocol):
    """A search with the data that it reads. Threads share it, and each has its own `workspace`."""

    @property
    def workspace(self) -> type[Workspace]: ...

    @property
    def mesh(self) -> Mesh: ...

    @staticmethod
    def solve(engine: Any, work: Any, start: Any, goal: Any) -> float:
        """Search between two places of one component, fill `work.line`, and return its cost.

        That is infinite only if the engine gives up.
        """


class MeshEngine(Struct):
    """The base of engines. Each registers its `solve` with `method`, as kernels alone call it."""

    mesh: Mesh

    if TYPE_CHECKING:
        workspace: ClassVar[type[Workspace]]

        @staticmethod
        def solve(engine: Any, work: Any, start: Any, goal: Any) -> float: ...
