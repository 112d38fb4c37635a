"""All that reads git, files and shell commands. It knows no coding client and no hub."""
