"""The HTTP service, which speaks Dify's workflow protocol."""
