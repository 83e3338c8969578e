"""Discrepancy analysis of practice and exam scores, following Tran et al. (2023)."""
