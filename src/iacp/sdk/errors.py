"""What can go wrong between a client and its hub. The hub's own refusals are `Refusal`."""

from iacp.protocol.errors import IacpError


class HubUnavailable(IacpError):
    """No answer came from a hub. A write may or may not have happened."""


class Unanswered(IacpError):
    """A question was dismissed, or had no answer in the time allowed. Its `code` says which."""


class LeaseDenied(IacpError):
    """A lease was not granted in the time allowed. `detail` says who has it."""


class LeaseLost(IacpError):
    """A lease ended while its block ran, so another holder may have been at work too."""


def unavailable(url: str, why: str) -> HubUnavailable:
    if not url:
        return HubUnavailable("hub_unavailable", "No hub has run on this machine.", "Start one with `iacp serve`.")
    return HubUnavailable(
        "hub_unavailable", f"The hub at {url} {why}.", "Check that it is running; `iacp serve` starts one."
    )
