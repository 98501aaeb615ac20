"""The server for the players' browsers. It imports no Qt; see docs/browser-protocol.md."""
