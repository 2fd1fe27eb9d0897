"""Making a process's syncs slow, or making them fail."""

import os


def with_syncs(trace, seconds, error=None):
    """A prefix for a command, whose process stays the caller's child. `trace` lists its syncs."""
    inject = f"inject=fdatasync:delay_enter={round(seconds * 1e6)}"
    inject += f":error={error}" if error else ""
    # The leak check cannot run under a tracer.
    no_leak_check = f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0"
    strace = ["strace", "-D", "-f", "--seccomp-bpf", "-qq", "-y", "-o", trace]
    return [*strace, "-E", no_leak_check, "-e", "fdatasync", "-e", inject]
