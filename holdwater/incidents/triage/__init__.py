"""An incident's fields, severity and subsystem, and how incidents relate."""
