"""A client for the Carom physics server. Training environments are in `carom.envs`."""

from .client import CaromError, Client, Message
from .server import Server

__all__ = ["CaromError", "Client", "Message", "Server"]
