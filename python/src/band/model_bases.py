"""Base classes of the generated models. Validators are built on first use, for faster imports."""

from pydantic import BaseModel, ConfigDict


class InputModel(BaseModel):
    """A tool's arguments. Unknown fields are ignored."""

    model_config = ConfigDict(extra="ignore", defer_build=True)


class WireModel(BaseModel):
    """A payload from the platform. Unknown fields are preserved."""

    model_config = ConfigDict(extra="allow", defer_build=True)
