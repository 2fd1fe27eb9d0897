"""A client of tensord: NumPy and pandas programs, variables, tables, watches and Dask arrays."""

from .client import Client, Program, Table, Variable
from .errors import Error
from .replicas import Replicas
from .watch import Watch

__all__ = ["Client", "Error", "Program", "Replicas", "Table", "Variable", "Watch"]
