"""Reads input files as people save them."""
