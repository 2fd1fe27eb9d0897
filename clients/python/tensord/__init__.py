"""A client of tensord: NumPy and pandas programs, variables, tables and watches."""

from .client import Client, Program, Table, Variable
from .errors import Error
from .watch import Watch

__all__ = ["Client", "Error", "Program", "Table", "Variable", "Watch"]
