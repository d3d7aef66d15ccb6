"""The two exceptions that are Tutte's own. All others are Python's."""


class DeviceError(RuntimeError):
    """A device does not open, lacks what a method needs, or has failed."""


class ReadError(ValueError):
    """A file or a data frame is damaged or ambiguous.

    `line` counts from 1, and is None if the fault has none.
    """

    def __init__(self, message: str, file: str = "", line: int | None = None) -> None:
        super().__init__(message)
        self.file, self.line = file, line
