"""The fork server and its child processes.

This package runs in an interpreter without `site`, under the name `runtime`. It imports only itself
and a few standard modules, because every memory page of the server slows each fork.
"""
