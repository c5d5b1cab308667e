"""Spoken Chinese into English, after PROSE."""
