"""Cleanup of the scratch directory."""

import os


def empty_directory(directory: str) -> None:
    """Delete all entries of `directory`, flattening subdirectories to avoid recursion."""
    while entries := list(os.scandir(directory)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry)
                continue
            os.chmod(entry, 0o700)
            for child in list(os.scandir(entry)):
                if child.is_dir(follow_symlinks=False):
                    os.chmod(child, 0o700)
                os.rename(child, os.path.join(directory, os.urandom(12).hex()))
            os.rmdir(entry)
