"""The HTTP server, and the JSON that the window draws."""
