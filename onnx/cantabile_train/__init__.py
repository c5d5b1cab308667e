"""Trains and exports Cantabile's models."""

import os

# ONNX Runtime reads this as it loads, and otherwise sends usage events to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
