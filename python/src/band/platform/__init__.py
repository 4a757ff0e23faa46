"""Platform clients: REST, the WebSocket, and a room client built on them."""
