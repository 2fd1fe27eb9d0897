"""The tests of variables, tables, graphs, limits and crashes, again on PostgreSQL."""

from tests.graphs import test_graphs
from tests.store import test_crash, test_store, test_tables, test_variables
from tests.support.postgres import PostgresTest, new_schema, schema_url


class VersionTest(PostgresTest, test_variables.VersionTest):
    pass


class IdempotencyTest(PostgresTest, test_variables.IdempotencyTest):
    pass


class SliceTest(PostgresTest, test_variables.SliceTest):
    pass


class ModelTest(PostgresTest, test_variables.ModelTest):
    pass


class MemoryTest(PostgresTest, test_variables.MemoryTest):
    pass


class ConcurrencyTest(PostgresTest, test_variables.ConcurrencyTest):
    increments = 320  # test_replicas makes 3,200, twice


class TableRouteTest(PostgresTest, test_tables.RouteTest):
    pass


class TableAppendTest(PostgresTest, test_tables.AppendTest):
    pass


class CrashTest(PostgresTest, test_crash.CrashTest):
    kills = 15  # the recovery is PostgreSQL's, and test_replicas crashes that too


class ContentTest(PostgresTest, test_store.ContentTest):
    pass


class LimitTest(PostgresTest, test_store.LimitTest):
    pass


class PostgresGraphs:
    @classmethod
    def setUpClass(cls):
        cls.flags = ("--store", schema_url(new_schema()))
        super().setUpClass()


class GraphManualTest(PostgresGraphs, test_graphs.ManualTest):
    pass


class GraphRunTest(PostgresGraphs, test_graphs.RunTest):
    test_a_chain_of_50000_nodes = None  # which never reaches the store


class StoredGraphTest(PostgresGraphs, test_graphs.StoredTest):
    pass
