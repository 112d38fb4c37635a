"""A real model in the chat, by Pydantic AI."""

from contextlib import suppress

from pydantic_ai import ModelMessage, ModelRequest, ToolCallPart, ToolDefinition, ToolReturnPart, UserError
from pydantic_ai.direct import model_request
from pydantic_ai.messages import InstructionPart, ModelResponse
from pydantic_ai.models import ModelRequestParameters, infer_model

from iacp.handoff.host.chat import Chat
from iacp.handoff.host.server import HostError
from iacp.handoff.host.transcript import Call, Remark

MAX_STEPS = 20


class Model:
    def __init__(self, name: str) -> None:
        self.name = name
        try:
            self._model = infer_model(name)
        except (UserError, ImportError, ValueError) as error:
            raise HostError(f"The model {name} cannot be used: {error}") from None

    async def attend(self, chat: Chat) -> None:
        """Take a turn whenever the user or a widget sends a message, until cancelled."""
        history = _History(chat)
        while await chat.prompted.wait():
            chat.prompted.clear()
            chat.is_answering = True
            chat.announce()
            try:
                await self._take_turn(chat, history)
            # Whatever a provider's library raises ends this turn, and not the chat.
            except Exception as error:
                chat.add(Remark(kind="problem", text=f"The model's turn failed: {error}"))
            chat.is_answering = False
            chat.announce()

    async def _take_turn(self, chat: Chat, history: "_History") -> None:
        history.catch_up()
        for _ in range(MAX_STEPS):
            response = await model_request(self._model, history.messages, model_request_parameters=_offer(chat))
            if response.text:
                chat.add(Remark(kind="reply", text=response.text))
            calls = {
                part.tool_call_id: Call(by="model", tool=part.tool_name, arguments=part.args_as_dict())
                for part in response.tool_calls
            }
            for call in calls.values():
                # The call keeps its failure, which is what the model is told.
                with suppress(HostError):
                    await chat.send(call)
            history.add_step(response, calls)
            if not calls:
                return
        raise HostError(f"It was still calling tools after {MAX_STEPS} steps.")


class _History:
    """The transcript in the order that the model learned it. What happens during a turn waits for the next."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._known: set[str] = set()
        self._items: list[ModelMessage | Remark] = []

    @property
    def messages(self) -> list[ModelMessage]:
        return [
            ModelRequest.user_text_prompt(item.text) if isinstance(item, Remark) else item
            for item in self._items
            if not (isinstance(item, Remark) and item.is_replaced)
        ]

    def catch_up(self) -> None:
        for entry in self._chat.entries:
            if entry.id in self._known or entry.for_model is None:
                continue
            if isinstance(entry, Remark):
                self._known.add(entry.id)
                self._items.append(entry)
            else:
                made_by_hand = ToolCallPart(entry.tool, entry.arguments)
                self.add_step(ModelResponse([made_by_hand]), {made_by_hand.tool_call_id: entry})

    def add_step(self, response: ModelResponse, calls: dict[str, Call]) -> None:
        self._known.update(call.id for call in calls.values())
        self._items.append(response)
        if calls:
            self._items.append(ModelRequest([ToolReturnPart(c.tool, c.for_model, id) for id, c in calls.items()]))


def _offer(chat: Chat) -> ModelRequestParameters:
    return ModelRequestParameters(
        instruction_parts=[InstructionPart(content=chat.listing.instructions)] if chat.listing.instructions else None,
        function_tools=[
            ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.input_schema)
            for tool in chat.offered
        ],
    )
