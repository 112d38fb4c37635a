"""`POST /v1/webhooks/<sender>`. All that the hub knows of a vendor is in that sender's module."""
