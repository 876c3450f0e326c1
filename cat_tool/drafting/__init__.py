"""The translation pipeline, the MT engines, and the engine server with its client."""
