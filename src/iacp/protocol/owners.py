"""The owner of a lease that a hook takes for a shell command. Its model never asked for that lease."""

SHELL_COMMAND = "shell-command:"


def is_a_shell_command(owner: str | None) -> bool:
    return owner is not None and owner.startswith(SHELL_COMMAND)
