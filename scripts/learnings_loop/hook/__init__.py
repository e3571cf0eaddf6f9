"""What runs inside a client: delivery, filing and candidates; and the installer of all that."""
