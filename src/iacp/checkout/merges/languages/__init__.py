"""One file for each language, with what `symbols.Language` describes."""
