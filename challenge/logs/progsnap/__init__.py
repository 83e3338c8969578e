"""Read and write ProgSnap2, including the variants that published data sets use."""
