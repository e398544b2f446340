"""What all three jobs share. Nothing here imports an area."""
