"""Inboxes: delivery, proof of arrival, and the gate."""
