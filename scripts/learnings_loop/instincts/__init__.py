"""Instincts: habits of one trigger and one action, tracked until a person promotes them."""
