#!/usr/bin/env python
from challenge.cli.main import main

if __name__ == "__main__":
    main()
