"""Tables and figures. They only read results."""
