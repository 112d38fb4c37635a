"""Uncommitted work: who changed which lines, what was lost, and how it comes back.

All that is known of a checkout is in a folder of its own, outside it. `records`, `activity` and `reads` are loaded at
every tool call, and import next to nothing. The rest is loaded when files must be looked at.
"""
