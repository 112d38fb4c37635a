"""What a client learns from its own machine: the data folder, the enabled repositories, and which hub to call.

The hook imports these modules on every tool call, so they use little but what is built into Python.
Whatever else they need, they import at the moment that they need it.
"""
