"""What a person sees and types: shared flags, output, the walk and the page."""
