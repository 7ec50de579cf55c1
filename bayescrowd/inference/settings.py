"""How a model is to be fitted."""

from dataclasses import dataclass, field

from bayescrowd.data import DataError


@dataclass(frozen=True)
class Settings:
    """The choices, besides the model and the data, that a fit depends on.

    `cores` and `progress` change no result.
    """

    method: str = "auto"
    seed: int = 0
    draws: int = 500
    tune: int = 400
    chains: int = 4
    interval: float = 0.9
    cores: int | None = field(default=None, compare=False)
    progress: bool = field(default=True, compare=False)

    def __post_init__(self) -> None:
        if not 0 < self.interval < 1:
            raise DataError(f"--interval is {self.interval}. Give a share such as 0.9.")
        for name, least in (("seed", 0), ("draws", 4), ("tune", 1), ("chains", 1)):
            if getattr(self, name) < least:
                raise DataError(f"--{name} is {getattr(self, name)}. Give {least} or more.")
