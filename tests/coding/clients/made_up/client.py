import os

from iacp.coding import contract


class Client(contract.Client):
    agent = "quill"
    mcp_name = "made-up-editor"

    def session_around(self):
        return os.environ.get("QUILL_CHAT")

    def locate(self, payload):
        return payload["chat"], payload["roots"][0]

    def read(self, payload):
        moment = {"asked": "prompt", "saving": "edit", "rested": "stop"}.get(payload.get("on"))
        return moment and contract.HookEvent(moment, writes=dict.fromkeys(payload.get("files", []), "edit"))

    def answer(self, payload, proceed, text):
        return {"go": proceed, "say": text}

    def tell_person(self, text):
        return {"toast": text}
