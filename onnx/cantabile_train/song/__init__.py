"""English lyrics into Mandarin, after GagaST."""
