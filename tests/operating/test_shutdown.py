"""SIGTERM. Closing a Server checks that it exits with 0."""

import json
import os
import signal
import subprocess
import unittest
from pathlib import Path

from tests.support.harness import Client, Server
from tests.support.probes import metric, wait_until
from tests.support.wire import Wire, request_bytes, start_long_write

AS_PID_1 = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]


class Shutdown(unittest.TestCase):
    def connect(self, server):
        wire = Wire(server.port)
        self.addCleanup(wire.close)
        return wire

    def check_drains(self, server, pid):
        request = request_bytes("PUT", "/variables/v", [1, 2, 3])
        idle, busy = self.connect(server), self.connect(server).write(request[:-2])
        self.assertEqual(idle.write(request_bytes("GET", "/readyz")).read_reply()[0], 200)
        wait_until(lambda: metric(server, "requests_in_flight") == 2)
        os.kill(pid, signal.SIGTERM)
        self.assertEqual(idle.read_to_end(), 0)
        self.assertRaises(ConnectionRefusedError, Wire, server.port)
        status, body = busy.write(request[-2:]).read_reply()
        self.assertEqual((status, json.loads(body)["shape"]), (201, [3]))
        self.assertEqual(busy.read_to_end(), 0)
        self.assertEqual(server.process.wait(60), 0)

    def test_requests_in_flight_finish_and_idle_connections_close(self):
        with Server() as server:
            self.check_drains(server, server.process.pid)

    def test_the_same_as_pid_1(self):
        if subprocess.run([*AS_PID_1, "true"], capture_output=True, check=False).returncode:
            self.skipTest("this user may not make a PID namespace")
        with Server(prefix=AS_PID_1) as server:
            parent = server.process.pid
            pid = int(Path(f"/proc/{parent}/task/{parent}/children").read_text())
            self.assertRegex(Path(f"/proc/{pid}/status").read_text(), rf"NSpid:\s+{pid}\s+1\n")
            self.check_drains(server, pid)

    def test_during_the_delay_only_readiness_fails(self):
        def status(method, path, body=None):
            client = Client(server.port)
            self.addCleanup(client.close)
            return client.send(method, path, body).status

        with Server("--shutdown-delay", 3600) as server:  # which the second signal ends
            server.process.terminate()
            wait_until(lambda: status("GET", "/readyz") == 503)
            self.assertEqual(status("GET", "/healthz"), 200)
            self.assertEqual(status("POST", "/mean", {"input": [1]}), 200)

    def test_a_second_signal_abandons_long_work_and_those_who_wait(self):
        with Server("--timeout", 3600, "--max-memory", "200M", "--min-rate", 1) as server:
            wires = [start_long_write(server, self.connect(server))]
            wires.append(self.connect(server).write(request_bytes("PUT", "/variables/v", [1])))
            wires.append(self.connect(server).write(request_bytes("POST", "/mean", b"{", 90 << 20)))
            wait_until(lambda: metric(server, "requests_in_flight") == 4)
            idle = self.connect(server)
            server.process.terminate()
            idle.read_to_end()
            server.process.terminate()
            self.assertEqual(server.process.wait(60), 0)
            self.assertEqual(wires[0].read_to_end(), 0)
