"""One module per wire format, which parses and validates requests and renders responses."""
