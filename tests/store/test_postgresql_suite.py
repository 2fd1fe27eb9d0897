"""The tests of variables, graphs, limits and crashes, again with PostgreSQL as the store."""

from tests.graphs import test_graphs
from tests.store import test_crash, test_store, test_variables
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


class CrashTest(PostgresTest, test_crash.CrashTest):
    kills = 15  # the recovery is PostgreSQL's, and test_replicas crashes that too


class ContentTest(PostgresTest, test_store.ContentTest):
    def restore_frozen_store(self):
        self.cluster.sql("SET ROLE app;" + (test_store.FROZEN / "format-1.sql").read_text("utf-8"))
        self.schema = "frozen"
        self.store = schema_url(self.schema)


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
