"""The ledgers of an agent's growth: aspirations, forged skills, strategy and stage."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
