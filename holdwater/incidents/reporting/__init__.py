"""The report, its charts, and the tasks made from incidents."""
