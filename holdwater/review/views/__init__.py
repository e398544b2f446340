"""What people and agents read: the listing, one item, the status, the walk and the demo."""
