"""Trains and exports Cantabile's song model."""
