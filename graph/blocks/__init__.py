"""The blocks engine: users numbered densely, and edges packed into CSR blocks."""
