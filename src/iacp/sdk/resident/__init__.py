"""An agent that lives in the team's chat: it sleeps until it has mail or a task, and a function does its thinking."""
