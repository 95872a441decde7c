"""A program of runner/, started on first use and kept running. runner/message.h has the format."""
import atexit
import os
import select
import struct
import subprocess
import tempfile

import support

TIME_LIMIT = 60  # seconds for one request
SIZE = struct.Struct("=I")


class Server:
    def __init__(self, name):
        self.path = support.BUILD / name
        self.process = self.errors = None
        atexit.register(self.stop)

    def ask(self, *parts):
        """The parts of the reply. Raises ToolFailure if the request is refused, or on a crash or a hang."""
        if not self.process:
            self.start()
        try:
            self.process.stdin.write(SIZE.pack(len(parts)) + b"".join(SIZE.pack(len(p)) + p for p in parts))
            self.process.stdin.flush()
        except BrokenPipeError:
            self.fail("stopped")
        refusal, *results = [self.receive(self.receive_size()) for _ in range(self.receive_size())]
        if refusal:
            raise support.ToolFailure(f"{self.path.name} refuses it: {refusal.decode(errors='replace')}")
        return results

    def start(self):
        self.errors = tempfile.TemporaryFile()
        # With no threads of its own the driver is quicker on small shaders.
        environment = {**os.environ, "MESA_SHADER_CACHE_DISABLE": "true", "LP_NUM_THREADS": "0"}
        self.process = subprocess.Popen([self.path], env=environment, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, stderr=self.errors)

    def receive(self, size):
        received = b""
        while len(received) < size:
            if not select.select([self.process.stdout], [], [], TIME_LIMIT)[0]:
                self.fail(f"gave no result in {TIME_LIMIT} s")
            more = os.read(self.process.stdout.fileno(), size - len(received))
            if not more:
                self.fail("stopped")
            received += more
        return received

    def receive_size(self):
        return SIZE.unpack(self.receive(SIZE.size))[0]

    def fail(self, how):
        raise support.ToolFailure(f"{self.path.name} {how}: {self.stop()}") from None

    def stop(self):
        """Ends the process and returns the last of what it printed. The next request starts another."""
        if not self.process:
            return ""
        self.process.kill()
        self.process.communicate()
        self.process = None
        with self.errors:
            self.errors.seek(0)
            return self.errors.read().decode(errors="replace")[-1000:]
