"""The gRPC service, and a client for it."""

from .client import Client, Tagged

__all__ = ["Client", "Tagged"]
