"""The mechanics behind Holdwater's three scripts. Private: the commands, their JSON and the files are the interface."""

__version__ = "0.1.0"
