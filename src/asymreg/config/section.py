"""What every part of a config shares: it is frozen, and it refuses keys that it does not know."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from asymreg.errors import suggest


def _as_text(value: Any) -> Any:
    """YAML reads 1 and true as a number and a Boolean; as a column or a level they are text."""
    return str(value) if isinstance(value, bool | int | float) else value


def as_list(value: Any) -> Any:
    """One value stands for a list of one."""
    return [value] if isinstance(value, str | bool | int | float) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[list[Text], BeforeValidator(as_list)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if isinstance(values, dict) and (unknown := [str(key) for key in values if key not in cls.model_fields]):
            raise ValueError(" ".join(f"Unknown key '{key}'. {suggest(key, cls.model_fields)}" for key in unknown))
        return values
