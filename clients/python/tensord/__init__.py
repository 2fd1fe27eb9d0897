"""A client of tensord: NumPy programs, variables and watches, with arrays as bytes."""

from .client import Client, Program, Variable
from .errors import Error
from .watch import Watch

__all__ = ["Client", "Error", "Program", "Variable", "Watch"]
