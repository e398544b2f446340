"""Triaging the incidents in notes. Each folder is a stage, and imports only the stages before it."""
