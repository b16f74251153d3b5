"""The command line, file reading and publishing."""
