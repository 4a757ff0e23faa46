"""A backend config whose fields can be set by environment variables."""

from typing import Any, ClassVar

from pydantic import model_validator

from band.config.variables import add_variables
from band.engines.backend.config import BackendConfig


class VariablesConfig(BackendConfig):
    """An omitted field is read from `<PREFIX><FIELD>`. Lists and mappings are JSON."""

    PREFIX: ClassVar[str]

    @model_validator(mode="before")
    @classmethod
    def _add_variables(cls, explicit_fields: Any) -> Any:
        return add_variables(cls, cls.PREFIX, explicit_fields)
